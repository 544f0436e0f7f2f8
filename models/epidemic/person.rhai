fn update(dt) {
    if me().get("Health", "state") == "infected" {
        for contact in me().get("Contacts", "all").query(#{ "Health.state": "susceptible" }) {
            if chance(param("spread")) {
                contact.set("Health", "state", "infected");
            }
        }
        if chance(param("checks")) && chance(param("recovery")) {
            me().set("Health", "state", if chance(param("immunity")) { "resistant" } else { "susceptible" });
        }
    }
}
