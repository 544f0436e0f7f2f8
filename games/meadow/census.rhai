// Logs both populations as bars, so that the waves show as the lines scroll by.

const EVERY = 10;   // ticks

fn update(dt) {
    if tick() % EVERY == 0 {
        log(bar("Rabbit", 'o') + bar("Fox", '#'));
    }
}

fn bar(kind, mark) {
    let animals = count(#{ is_a: kind });
    let text = `${kind} ${animals}`;
    text.pad(11, ' ');
    text.pad(11 + animals / 5, mark);
    text.pad(38, ' ');
    text
}
