//! What is wrong with a file's children and references is reported with its line.

use rankfile::prelude::*;

use crate::project;

const AIM: &str = "component.Aim.at = 'entity'\n";

/// Lines count from the first after `AIM`.
#[track_caller]
pub fn assert_mistake(text: &str, line: usize, message: &str) {
    let error = World::new().compile(&project(&format!("{AIM}{text}"))).unwrap_err();
    let Error::Content { diagnostics, .. } = &error else {
        panic!("{error}")
    };
    assert_eq!(diagnostics.len(), 1, "{error}");
    assert!(
        diagnostics[0].line == line + 1 && diagnostics[0].message.contains(message),
        "{error}"
    );
}

#[test]
fn a_descriptor_cannot_contain_itself() {
    assert_mistake(
        "[descriptor.A]\nchildren.a.descriptor = 'A'",
        2,
        "`A` contains itself: A -> A",
    );
    let text = "descriptor.A.children.x.children.y.descriptor = 'B'\ndescriptor.B.extends = ['A']";
    assert_mistake(text, 2, "`A` contains itself: A -> B -> A");
    let text = "descriptor.A.children.x.descriptor = 'B'\ndescriptor.B.extends = ['B']";
    assert_mistake(text, 2, "`B` extends itself");
}

#[test]
fn a_reference_must_lead_somewhere() {
    let tank = "[descriptor.Tank]\nchildren.turret.children.gun = {}\ncomponents.Aim.at = '@turret/gun'\n";
    let typo = tank.replace("'@turret", "'@turet");
    assert_mistake(&typo, 3, "no child `turet`; did you mean `turret`?");
    assert_mistake(&tank.replace("'@", "'"), 3, "declared as `entity`");
    let heir = format!("{tank}[descriptor.Wreck]\nextends = ['Tank']\nremove_children = ['turret']");
    assert_mistake(&heir, 3, "`@turret/gun` in descriptor `Wreck`");
    let owner = format!("{tank}[descriptor.Ship.children.a]\ndescriptor = 'Tank'\nremove_children = ['turret']");
    assert_mistake(&owner, 3, "`@turret/gun` in descriptor `Ship`");

    let spawn = format!("{tank}[[spawn]]\ndescriptor = 'Tank'\nname = 'boss'\n");
    assert_mistake(
        &format!("{spawn}components.Aim.at = '@bos'"),
        7,
        "unknown spawn `bos`; did you mean `boss`?",
    );
    assert_mistake(
        &format!("{spawn}components.Aim.at = '@boss/gun'"),
        7,
        "in spawn `boss`: there is no child `gun`",
    );
    assert_mistake(&format!("{spawn}count = 2"), 7, "makes one entity");
    assert_mistake(
        &format!("{spawn}[[spawn]]\ndescriptor = 'Tank'\nname = 'boss'"),
        9,
        "already defined",
    );
    let clash = spawn.replace("boss", "turret") + "components.Aim.at = '@turret'";
    assert_mistake(&clash, 7, "both a spawn and a child");
}

#[test]
fn an_abstract_descriptor_may_leave_a_child_to_its_heirs() {
    let base = "[descriptor.A]\nabstract = true\ncomponents.Aim.at = '@gun'\n[descriptor.B]\nextends = ['A']\n";
    assert_mistake(base, 3, "in descriptor `B`");
    assert!(
        World::new()
            .compile(&project(&format!("{AIM}{base}children.gun = {{}}")))
            .is_ok()
    );
}

#[test]
fn a_childs_table_is_checked() {
    assert_mistake("[descriptor.A.children.'a/b']", 1, "`/` separates");
    assert_mistake("[descriptor.A.children.a]\nextends = []", 2, "unknown key `extends`");
    assert_mistake(
        "[descriptor.A.children.a]\ndescriptor = 'Nope'",
        2,
        "unknown descriptor `Nope`",
    );
    assert_mistake("[descriptor.A.children.a]\ncomponents.Parent = '@'", 2, "`Parent`");
    assert_mistake(
        "descriptor.B.abstract = true\ndescriptor.A.children.a.descriptor = 'B'",
        2,
        "abstract",
    );
    assert_mistake("[descriptor.A]\nremove_children = ['a']", 2, "unknown child `a`");
    assert_mistake("[descriptor.A]\nremove_scripts = ['a']", 2, "unknown script `a`");
}

#[test]
fn a_tree_past_a_limit_is_found_without_expanding_it() {
    let levels = |count: usize, names: &[&str]| {
        let mut text = "descriptor.T0 = {}\n".to_owned();
        for level in 1..=count {
            let children = names.iter().map(|name| format!("{name}.descriptor = 'T{}'", level - 1));
            text += &format!(
                "descriptor.T{level}.children = {{ {} }}\n",
                children.collect::<Vec<_>>().join(", ")
            );
        }
        text
    };
    assert_mistake(
        &levels(16, &["a", "b"]),
        17,
        "`T16`: its tree has more than 100000 entities",
    );
    assert_mistake(&levels(65, &["a"]), 66, "`T65`: its children nest more than 64 deep");
    assert!(World::new().compile(&project(&levels(5000, &["a", "b"]))).is_err());
    let spawns = levels(15, &["a", "b"]) + "[[spawn]]\ndescriptor = 'T15'\ncount = 200";
    assert_mistake(&spawns, 19, "more than 10000000 spawns");

    let keys = ".children.a".repeat(30);
    let deep = format!("[descriptor.A{keys}]\nchildren.a{keys} = {{ children.a{keys} = {{}} }}");
    assert_mistake(&deep, 2, "nest more than 64 deep");
}

#[test]
fn a_value_that_is_no_reference_is_told_how_to_write_one() {
    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct Escorts(Entity);

    for value in ["'boss'", "3", "true"] {
        for field in ["Aim.at", "Escorts"] {
            let text = format!("[descriptor.A]\ncomponents.{field} = {value}");
            assert_mistake(&text, 2, "a reference such as `\"@name\"`");
        }
    }
}

#[test]
fn a_new_child_that_is_spelt_nearly_like_an_inherited_one_gets_a_warning() {
    let warnings = |line: &str| {
        let base = "[descriptor.Gun]\n[descriptor.Tank]\nchildren = { turret = {}, wheel1 = {} }";
        let text = format!("{base}\n[descriptor.Heavy]\nextends = ['Tank']\n{line}");
        let mut world = World::new();
        world.set_content(world.compile(&project(&text)).unwrap()).unwrap();
        let warnings = world.warnings().into_iter();
        warnings
            .map(|warning| (warning.line, warning.message))
            .collect::<Vec<_>>()
    };
    let message = "no base has a child `turet`, so this adds one; did you mean `turret`?";
    assert_eq!(warnings("children.turet.group = 'guns'"), [(6, message.into())]);
    for meant in [
        "turret.group = 'guns'",
        "wheel2 = {}",
        "flag = {}",
        "turrets.descriptor = 'Gun'",
    ] {
        assert_eq!(warnings(&format!("children.{meant}")), []);
    }
}
