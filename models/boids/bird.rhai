fn update(dt) {
    let bird = me();
    let heading = bird.get("Bird", "heading");
    let flock = bird.within(param("vision"));
    if !flock.is_empty() {
        let crowd = bird.within(min(param("room"), param("vision")));
        let together = bird.sum_offsets(flock) * param("cohesion");
        let apart = -bird.sum_offsets(crowd) * param("separation");
        let along = flock.sum("Bird.heading") * param("alignment");
        heading = unit(heading + (together + apart + along) / flock.len());
    }
    bird.set("Bird", #{ heading: heading, flockmates: flock.len() });
    bird.set_position(bird.position() + heading * param("speed"));
}
