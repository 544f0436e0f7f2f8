// Any two people are contacts with the same chance. The loop jumps from one such pair to the next.
fn start() {
    let people = query("Health");
    let share = min(param("contacts") / people.len(), 1.0);
    if share > 0 {
        let other = geometric(share) - 1;
        for (person, earlier) in people {
            while other < earlier {
                introduce(person, people[other]);
                introduce(people[other], person);
                spawn("Edge", #{ Line: #{ from: person, to: people[other] } });
                other += geometric(share);
            }
            other -= earlier;
        }
    }
    for person in people.sample(min(param("outbreak"), people.len())) {
        person.set("Health", "state", "infected");
    }
}

fn introduce(person, contact) {
    person.set("Contacts", "all", person.get("Contacts", "all") + [contact]);
}
