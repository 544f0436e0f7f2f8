//! A scene as a PNG file. It is drawn on the processor, so it needs no window.

use std::fs;
use std::path::Path;

use vello_cpu::kurbo::{BezPath, Circle, Line, Rect, Shape, Stroke};
use vello_cpu::peniko::ImageAlphaType;
use vello_cpu::{Pixmap, RenderContext, Resources};

use crate::scene::{Figure, Scene, triangle};

/// The most pixels on a side.
pub const MAX_SIDE: u16 = 8192;
/// How far a drawn curve may stray from the true one, in pixels.
const TOLERANCE: f64 = 0.1;

pub fn write(scene: &Scene, width: u16, path: &Path) -> Result<(), String> {
    let height = f64::from(width) * scene.bounds.height() / scene.bounds.width();
    let height = (height.round() as u16).clamp(1, MAX_SIDE);
    let pixels = draw(scene, width, height).take_rgba8(ImageAlphaType::Alpha);
    let bytes = encode(&pixels, width, height).map_err(|error| error.to_string())?;
    fs::write(path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
}

fn draw(scene: &Scene, width: u16, height: u16) -> Pixmap {
    let frame = Rect::new(0.0, 0.0, width.into(), height.into());
    let (to_pixels, scale) = scene.fit(frame);
    let mut context = RenderContext::new(width, height);
    context.set_paint(scene.background);
    context.fill_rect(&frame);
    for mark in &scene.marks {
        // Nothing larger can be told from this, and the curves of a huge disc would take long.
        let size = (mark.width * scale).clamp(1.0, 4.0 * f64::from(MAX_SIDE));
        let in_sight = frame.inflate(size, size);
        if (mark.figure.centre()).is_some_and(|centre| !in_sight.contains(to_pixels * centre)) {
            continue;
        }
        context.set_paint(mark.color);
        match mark.figure {
            // Whole pixels leave no seam between cells.
            Figure::Square(centre) => {
                let square = Rect::from_center_size(to_pixels * centre, (size, size));
                context.fill_rect(&square.inflate(1e-6, 1e-6).round());
            }
            Figure::Disc(centre) => context.fill_path(&Circle::new(to_pixels * centre, size / 2.0).to_path(TOLERANCE)),
            Figure::Arrow(centre, heading) => {
                let [tip, left, right] = triangle(centre, heading, size / scale).map(|corner| to_pixels * corner);
                let mut path = BezPath::new();
                path.move_to(tip);
                path.line_to(left);
                path.line_to(right);
                path.close_path();
                context.fill_path(&path);
            }
            Figure::Line(from, to) => {
                context.set_stroke(Stroke::new(size));
                context.stroke_path(&(to_pixels * Line::new(from, to)).to_path(TOLERANCE));
            }
        }
    }
    let mut pixmap = Pixmap::new(width, height);
    context.flush();
    context.render(&mut pixmap, &mut Resources::new());
    pixmap
}

fn encode(pixels: &[u8], width: u16, height: u16) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width.into(), height.into());
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}
