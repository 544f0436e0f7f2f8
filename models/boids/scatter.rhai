fn start() {
    for bird in query("Bird") {
        bird.set_position(random_point());
        bird.set("Bird", "heading", vec2(random(-1.0, 1.0), random(-1.0, 1.0)));
    }
}
