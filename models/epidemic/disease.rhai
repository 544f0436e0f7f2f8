// Whoever is infected before their turn comes already spreads it in this tick.
fn update(dt) {
    let susceptible = #{ "Health.state": "susceptible" };
    let spread = param("spread");
    let cure = param("checks") * param("recovery");
    for person in in_random_order(#{ "Health.state": "infected" }) {
        for contact in listed(person, "Contacts.all", susceptible) {
            if chance(spread) {
                set(contact, "Health", "state", "infected");
            }
        }
        if chance(cure) {
            set(person, "Health", "state", if chance(param("immunity")) { "resistant" } else { "susceptible" });
        }
    }
}
