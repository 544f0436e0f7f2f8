//! From an experiment's tables, as they are written, to what a world runs. Their names are looked up here.

use std::collections::BTreeMap;

use super::catalog::Catalog;
use super::experiment::{ExperimentDraft, Formula, SpaceDraft};
use super::report::{Place, Quoted, Report};
use super::{hash, limits};
use crate::base::name::Name;
use crate::base::stored_name::PARAMS;
use crate::content::language::Languages;
use crate::content::run::{Expression, Run};
use crate::content::space::{Length, SpaceTable};
use crate::derived::space::SpatialIndex;
use crate::features::events;
use crate::plan::RunOrder;
use crate::registry::field::is_length;
use crate::registry::{Field, Record, Schema, listed};
use crate::{Value, World};

pub struct Experiment {
    pub params: Option<Schema>,
    pub order: Option<RunOrder>,
    pub run: Run,
    pub space: Option<SpaceTable>,
    pub view: Option<(String, Value)>,
    /// The hash of the reports and of `stop_when`.
    pub outputs_hash: u128,
}

/// Compiles expressions in the first language that has them.
pub struct Expressions<'w> {
    world: &'w World,
    params: Vec<&'static str>,
    count: usize,
}

impl<'w> Expressions<'w> {
    pub fn new(world: &'w World, draft: &ExperimentDraft) -> Self {
        Self {
            world,
            params: draft.params.keys().copied().collect(),
            count: 0,
        }
    }

    pub fn compile(&mut self, what: String, formula: &Formula, report: &mut Report<'_>) -> Option<Expression> {
        self.count += 1;
        if self.count == limits::EXPRESSIONS + 1 {
            let message = format_args!("a project has at most {} expressions", limits::EXPRESSIONS);
            report.add(formula.place, message);
        }
        if self.count > limits::EXPRESSIONS || report.is_full() {
            return None;
        }
        let mut languages = self.world.extension::<Languages>().0.iter();
        let compiled = languages.find_map(|language| (language.compile_expression)(&formula.text, &self.params));
        let missing = || Err("no language reads expressions: add one with `World::register_language`".into());
        match compiled.unwrap_or_else(missing) {
            Ok(evaluate) => Some(Expression {
                what,
                path: report.files[formula.place.file as usize].path.into(),
                span: formula.place.span(),
                text: formula.text.clone(),
                evaluate,
            }),
            Err(reason) => {
                report.add(formula.place, format_args!("{what}: {reason}"));
                None
            }
        }
    }
}

/// Makes the component of the space spatial, if a file declares it. That must precede all uses of its schema.
pub fn index_by_place(draft: &ExperimentDraft, schemas: &mut BTreeMap<&'static str, (Schema, Place)>) {
    let declared = draft
        .space
        .as_ref()
        .and_then(|space| schemas.get_mut(&*space.component.name));
    if let Some((schema, _)) = declared {
        schema.index_by_place();
    }
}

pub fn experiment(
    mut draft: ExperimentDraft,
    setup: Option<Name>,
    catalog: &Catalog<'_>,
    expressions: &mut Expressions<'_>,
    report: &mut Report<'_>,
) -> Experiment {
    let space = draft
        .space
        .and_then(|written| space(&written, &mut draft.params, catalog, report));
    let params: Vec<_> = draft.params.into_values().map(|(param, _)| param).collect();
    let mut reports = Vec::from_iter(draft.reports);
    reports.sort_by_key(|(_, formula)| formula.place);
    let stop_when = draft.run.as_ref().and_then(|run| run.stop_when.as_ref());
    let mut run = Run {
        limits: draft.run.as_ref().map(|run| run.limits),
        setup: setup.map(Name::as_str),
        stop_when: stop_when.and_then(|formula| expressions.compile("`stop_when`".into(), formula, report)),
        reports: Vec::new(),
    };
    for (name, formula) in &reports {
        let compiled = expressions.compile(format!("report {}", Quoted(name)), formula, report);
        run.reports.extend(compiled.map(|compiled| (*name, compiled)));
    }
    let path_of = |place: Place| report.files[place.file as usize].path.into();
    Experiment {
        params: (!params.is_empty()).then(|| Schema::new(PARAMS.intern(), params)),
        order: draft.run.as_ref().map(|run| {
            if run.is_shuffled {
                RunOrder::Shuffled
            } else {
                RunOrder::Ascending
            }
        }),
        run,
        space,
        view: draft.view.map(|(view, place)| (path_of(place), view)),
        outputs_hash: hash::outputs(&reports, stop_when),
    }
}

fn space(
    draft: &SpaceDraft,
    params: &mut BTreeMap<&'static str, (Field, Place)>,
    catalog: &Catalog<'_>,
    report: &mut Report<'_>,
) -> Option<SpaceTable> {
    let info = catalog.info(&draft.component.name, draft.component.place, report)?;
    let index = info.lazy_derived.as_ref().map(|new| new(info.name));
    let Some(index) = index.as_ref().and_then(|index| index.downcast::<SpatialIndex>()) else {
        let advice = if Record::fills(&info) {
            "give it the numbers `x` and `y`, and perhaps `z`, or else exactly one field of the type `vec2` or `vec3`"
        } else {
            "add `#[component(space(x, y))]` to its type"
        };
        let message = format_args!("component `{}` holds no place: {advice}", info.name);
        report.add(draft.component.place, message);
        return None;
    };
    let mut size = Vec::new();
    if let Some((lengths, place)) = &draft.size {
        if lengths.len() != index.dimensions() {
            let (name, axes) = (info.name, index.dimensions());
            report.add(
                *place,
                format_args!("`{name}` has {axes} axes, so `size` takes {axes} lengths"),
            );
            return None;
        }
        for written in lengths {
            size.extend(length(written, *place, params, report));
        }
    }
    Some(SpaceTable {
        component: info.name.as_str(),
        size,
        wraps: draft.wraps,
    })
}

/// A parameter that gives a length takes only values that are one.
fn length(
    written: &Value,
    place: Place,
    params: &mut BTreeMap<&'static str, (Field, Place)>,
    report: &mut Report<'_>,
) -> Option<Length> {
    let Some(name) = written.as_str() else {
        let length = written.as_float().filter(|&length| is_length(length));
        if length.is_none() {
            report.add(
                place,
                "each length is a finite number above 0, or the name of a parameter",
            );
        }
        return length.map(Length::Fixed);
    };
    let Some((param, declared_at)) = params.get_mut(name) else {
        report.unknown(place, "parameter", name, params.keys().copied(), "add it to `[params]`");
        return None;
    };
    param.constraints.is_length = true;
    if !param.kind.is_number() {
        report.add(
            place,
            format_args!("parameter `{name}` is not a number, so it cannot be a length"),
        );
    } else if let Err(reason) = param.fit(param.default.clone()) {
        report.add(*declared_at, format_args!("parameter `{name}`: {reason}"));
    }
    Some(Length::Param(param.name))
}

/// The declared resources or events, of which none may have a link or a name that `belongs_to_rust`.
fn checked(
    declared: BTreeMap<&'static str, (Schema, Place)>,
    kind: &str,
    belongs_to_rust: impl Fn(&str) -> bool,
    report: &mut Report<'_>,
) -> BTreeMap<&'static str, Schema> {
    for (name, (schema, place)) in &declared {
        if belongs_to_rust(name) {
            report.add(
                *place,
                format_args!("the name `{name}` belongs to a Rust {kind}: rename this one"),
            );
        }
        if let Some((field, _)) = schema.link() {
            report.add(
                *place,
                format_args!("only a component can hold a link: leave `link` out of `{field}`"),
            );
        }
    }
    declared.into_iter().map(|(name, (schema, _))| (name, schema)).collect()
}

pub fn resources(
    world: &World,
    declared: BTreeMap<&'static str, (Schema, Place)>,
    report: &mut Report<'_>,
) -> BTreeMap<&'static str, Schema> {
    let belongs_to_rust = |name: &str| match listed::resource_named(world.store(), name) {
        Ok(known) => known.is_some_and(|info| !Record::fills_resource(&info)),
        Err(_) => true,
    };
    checked(declared, "resource", belongs_to_rust, report)
}

pub fn events(
    world: &World,
    declared: BTreeMap<&'static str, (Schema, Place)>,
    report: &mut Report<'_>,
) -> BTreeMap<&'static str, Schema> {
    checked(declared, "event", |name| events::is_rust_type(world, name), report)
}
