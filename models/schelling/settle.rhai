// Each cell gets a household by chance.
fn start() {
    for y in 0..param("side") {
        for x in 0..param("side") {
            if chance(param("density")) {
                spawn("Family", #{ Position: #{ x: x, y: y }, Household: #{ orange: chance(param("orange")) } });
            }
        }
    }
}
