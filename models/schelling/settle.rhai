// Each cell gets a household by chance.
fn start() {
    for y in 0..param("side") {
        for x in 0..param("side") {
            if chance(param("density")) {
                let family = if chance(param("orange")) { "OrangeFamily" } else { "BlueFamily" };
                spawn(family, #{ Position: #{ x: x, y: y } });
            }
        }
    }
}
