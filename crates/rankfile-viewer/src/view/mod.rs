//! The `[view]` table, read and checked against a world.

mod colors;
mod names;
mod table;

use rankfile::{Value, World};
use vello_cpu::color::palette::css;

pub use colors::{Color, Coloring};
pub use names::{Amount, Field, Kind, number};
use table::{Table, each, one_of, pair, text};

pub const NOTHING_TO_DRAW: &str = "there is nothing to draw: give the project a [space], or a [[view.layer]]";

pub struct View {
    pub background: Color,
    /// Without one, entities are laid out by the edges between them.
    pub position: Option<Field>,
    pub size: Option<[Amount; 2]>,
    pub layers: Vec<Layer>,
}

pub struct Layer {
    pub shape: Shape,
    pub with: Vec<Kind>,
    pub without: Vec<Kind>,
    pub coloring: Coloring,
    /// The width of a shape, in units of the space.
    pub size: Option<Amount>,
}

pub enum Shape {
    Cell,
    Point,
    Arrow { heading: Field },
    Edge(Ends),
}

pub enum Ends {
    /// From the holder of this link to each of its targets.
    Link(String),
    Fields([Field; 2]),
}

impl View {
    /// The view of the world's content. A project that has a space and no layers gets a point for each entity.
    pub fn of(world: &World) -> Result<Self, String> {
        let empty = Value::Map(Default::default());
        let view = world.content().and_then(|content| content.view());
        let (file, value) = view.unwrap_or(("", &empty));
        Self::read(value, world).map_err(|mistake| format!("[view] in {file}: {mistake}"))
    }

    fn read(value: &Value, world: &World) -> Result<Self, String> {
        let table = Table::new(value, &["background", "position", "size", "layer"])?;
        let position = table.optional("position", |value| Field::read(value, world))?;
        let position = position.or_else(|| Some(Field::whole(world.declared_space()?.component())));
        let mut layers = Vec::new();
        let listed = table.optional("layer", |value| each(value, |layer| Ok(layer.clone())))?;
        for (number, layer) in (1..).zip(listed.unwrap_or_default()) {
            layers.push(Layer::read(&layer, world).map_err(|mistake| format!("layer {number}: {mistake}"))?);
        }
        let has_edges = layers.iter().any(|layer| matches!(layer.shape, Shape::Edge(_)));
        if position.is_none() && !layers.is_empty() && !has_edges {
            return Err("nothing says where entities are: add `position`, a [space] table or an `edge` layer".into());
        }
        if position.is_some() && layers.is_empty() {
            layers.push(Layer {
                shape: Shape::Point,
                with: Vec::new(),
                without: Vec::new(),
                coloring: Coloring::plain(css::STEEL_BLUE),
                size: None,
            });
        }
        Ok(Self {
            background: table.optional("background", colors::color)?.unwrap_or(css::WHITE),
            position,
            size: table.optional("size", |value| pair(value, |side| Amount::read(side, world)))?,
            layers,
        })
    }

    pub fn legend(&self) -> Vec<(String, Color)> {
        let of_layer = |layer: &Layer| {
            let names: Vec<_> = layer.with.iter().map(Kind::name).collect();
            layer.coloring.legend(&names.join(", "))
        };
        self.layers.iter().flat_map(of_layer).collect()
    }
}

impl Layer {
    fn read(value: &Value, world: &World) -> Result<Self, String> {
        let keys = ["shape", "with", "without", "color", "size", "heading", "link", "ends"];
        let table = Table::new(value, &keys)?;
        let shape = Shape::read(&table, world)?;
        let kinds = |value| each(value, |name| Kind::named(text(name)?, world));
        let usual = match shape {
            Shape::Edge(_) => css::LIGHT_GRAY,
            _ => css::STEEL_BLUE,
        };
        let coloring = table.optional("color", |value| Coloring::read(value, world))?;
        Ok(Self {
            shape,
            with: table.optional("with", kinds)?.unwrap_or_default(),
            without: table.optional("without", kinds)?.unwrap_or_default(),
            coloring: coloring.unwrap_or(Coloring::plain(usual)),
            size: table.optional("size", |value| Amount::read(value, world))?,
        })
    }
}

impl Shape {
    fn read(table: &Table<'_>, world: &World) -> Result<Self, String> {
        let name = table.required("shape", text)?;
        one_of("shape", name, &["cell", "point", "arrow", "edge"])?;
        for (key, owner) in [("heading", "arrow"), ("link", "edge"), ("ends", "edge")] {
            if table.has(key) && name != owner {
                return Err(format!("`{key}` is for the shape `{owner}`, and this is a `{name}`"));
            }
        }
        let field = |value: &Value| Field::read(value, world);
        Ok(match name {
            "cell" => Self::Cell,
            "point" => Self::Point,
            "arrow" => Self::Arrow {
                heading: table.required("heading", field)?,
            },
            _ if table.has("link") == table.has("ends") => return Err("an `edge` takes either `link` or `ends`".into()),
            _ if table.has("link") => Self::Edge(Ends::Link(table.required("link", |value| link(value, world))?)),
            _ => Self::Edge(Ends::Fields(table.required("ends", |value| pair(value, field))?)),
        })
    }
}

fn link(value: &Value, world: &World) -> Result<String, String> {
    let name = text(value)?;
    match world.targets_named(name, names::any_entity()) {
        Ok(_) => Ok(name.into()),
        Err(error) => Err(error.to_string()),
    }
}
