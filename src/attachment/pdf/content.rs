//! Runs the instructions of a page, as far as they place text, shapes and pictures.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::HashMap;
use hayro_syntax::content::Instruction;
use hayro_syntax::object::dict::keys::{
    ANNOTS, AP, AS, BBOX, CA_NS, CONTENTS, FONT, MATRIX, N, RECT, RESOURCES, SUBTYPE, V,
};
use hayro_syntax::object::{Array, Dict, Name, Object, ObjectIdentifier, Stream};
use hayro_syntax::page::{Page, Resources};
use kurbo::{Affine, Rect};

use super::colour::Space;
use super::drawing::{Drawing, Paint, Piece};
use super::font::Font;
use super::path::Path;
use super::pen::Pen;
use super::shown::Shown;
use super::text::{self, Text};
use super::{image, instructions, stream};
use crate::container::Budget;
use crate::limits::{ATTACHMENT_TEXT, LimitExceeded, PDF_CONTENT, PDF_NESTING};

/// What looking up a resource costs, in bytes of content.
const LOOKUP_COST: u64 = 128;

/// Viewers keep fewer saved states.
const SAVED_STATES: usize = 4096;

#[derive(Clone, Default)]
struct Colour {
    space: Space,
    grey: u8,
}

/// What `q` saves.
#[derive(Clone, Default)]
struct State {
    to_page: Affine,
    fill: Colour,
    stroke: Colour,
    line_width: f64,
    is_see_through: bool,
    pen: Pen,
}

pub(super) struct Interpreter<'a> {
    budget: &'a Budget,
    /// By where their dictionaries lie in memory, since not all have a number.
    fonts: HashMap<*const u8, Rc<RefCell<Font>>>,
    /// The page on which each picture shows first.
    pub first_pages: HashMap<ObjectIdentifier, usize>,
}

impl<'a> Interpreter<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, fonts: HashMap::default(), first_pages: HashMap::default() }
    }

    /// What the page shows, up to the limit that it passes, if any.
    pub fn run_page(
        &mut self,
        page: &Page<'a>,
        number: usize,
    ) -> (Shown<'a>, Result<(), LimitExceeded>) {
        let area = page.media_box();
        let drawing = Drawing::new(Rect::new(area.x0, area.y0, area.x1, area.y1).abs());
        let mut shown = Shown {
            text: Text::default(),
            drawing,
            letters_in_sight: 0,
            is_damaged: false,
            number,
        };
        let list = page.raw().get::<Array>(CONTENTS).unwrap_or_default();
        let parts = page.raw().get::<Stream>(CONTENTS).into_iter().chain(list.filter_iter());
        let state = State { line_width: 1.0, ..State::default() };
        let outcome =
            self.run(parts, page.resources(), state.clone(), 0, &mut shown).and_then(|()| {
                let annotations = page.raw().get::<Array>(ANNOTS).unwrap_or_default();
                annotations.filter_iter().try_for_each(|annotation| {
                    self.run_annotation(&annotation, page.resources(), state.clone(), &mut shown)
                })
            });
        (shown, outcome)
    }

    fn run_annotation(
        &mut self,
        annotation: &Dict<'a>,
        resources: &Resources<'a>,
        mut state: State,
        shown: &mut Shown<'a>,
    ) -> Result<(), LimitExceeded> {
        let readable = shown.text.readable;
        let appearance = match annotation.get::<Dict>(AP).and_then(|looks| looks.get(N)) {
            Some(Object::Dict(looks)) => annotation.get::<Name>(AS).and_then(|it| looks.get(it)),
            look => look.and_then(Object::into_stream),
        };
        if let Some(form) = appearance {
            let from = matrix(form.dict()).transform_rect_bbox(rectangle(form.dict(), BBOX));
            let to = rectangle(annotation, RECT);
            state.to_page = Affine::translate(-from.origin().to_vec2())
                .then_scale_non_uniform(to.width() / from.width(), to.height() / from.height())
                .then_translate(to.origin().to_vec2());
            self.run_form(form, resources, state, 0, shown)?;
        }
        // The viewer itself shows a note, or a field's value. That of a link only describes it.
        if shown.text.readable == readable
            && annotation.get::<Name>(SUBTYPE).as_deref() != Some(b"Link")
            && let Some(Object::String(line)) = annotation.get(V).or(annotation.get(CONTENTS))
        {
            shown.text.push_line(&text::decode(&line));
        }
        ATTACHMENT_TEXT.check(shown.text.as_str().len() as u64)
    }

    fn run_form(
        &mut self,
        form: Stream<'a>,
        inherited: &Resources<'a>,
        mut state: State,
        depth: u64,
        shown: &mut Shown<'a>,
    ) -> Result<(), LimitExceeded> {
        PDF_NESTING.check(depth)?;
        state.to_page *= matrix(form.dict());
        let own = form.dict().get::<Dict>(RESOURCES);
        let size = form.dict().data().len() + own.as_ref().map_or(0, |own| own.data().len());
        self.budget.spend(PDF_CONTENT, 4 * LOOKUP_COST + size as u64)?;
        let own = own.map(Resources::new);
        self.run([form], own.as_ref().unwrap_or(inherited), state, depth + 1, shown)
    }

    fn run(
        &mut self,
        parts: impl IntoIterator<Item = Stream<'a>>,
        resources: &Resources<'a>,
        state: State,
        depth: u64,
        shown: &mut Shown<'a>,
    ) -> Result<(), LimitExceeded> {
        let mut content = Vec::new();
        for part in parts {
            let data = stream::data(&part, self.budget)?;
            shown.is_damaged |= data.is_none();
            let data = data.unwrap_or_default();
            self.budget.spend(PDF_CONTENT, LOOKUP_COST)?;
            PDF_CONTENT.check((content.len() + data.len()) as u64)?;
            content.extend_from_slice(&data);
            content.push(b'\n');
        }
        let (budget, (saved, path, fonts)) = (self.budget, Default::default());
        let mut run = Run { interpreter: self, resources, shown, depth, state, saved, path, fonts };
        let is_whole = instructions::follow(content, budget, |instruction| run.step(instruction))?;
        shown.is_damaged |= !is_whole;
        Ok(())
    }
}

/// The running of one page or form.
struct Run<'a, 'r> {
    interpreter: &'r mut Interpreter<'a>,
    resources: &'r Resources<'a>,
    shown: &'r mut Shown<'a>,
    depth: u64,
    state: State,
    saved: Vec<State>,
    path: Path,
    fonts: HashMap<Vec<u8>, Rc<RefCell<Font>>>,
}

impl<'a> Run<'a, '_> {
    fn step(&mut self, instruction: &Instruction) -> Result<(), LimitExceeded> {
        let (mut numbers, mut count, mut other) = ([0.0; 8], 0, None);
        for operand in instruction.operands() {
            match (operand, numbers.get_mut(count)) {
                (Object::Number(number), Some(slot)) => {
                    (*slot, count) = (number.as_f64(), count + 1)
                }
                _ => other = Some(operand),
            }
        }
        let (operator, numbers) = (&**instruction.operator, &numbers[..count]);
        let state = &mut self.state;
        match (operator, numbers, other) {
            (b"m" | b"l" | b"c" | b"v" | b"y" | b"re" | b"h", ..) => {
                self.path.extend(operator, numbers, state.to_page)?;
            }
            (b"f" | b"F" | b"f*" | b"B" | b"B*" | b"b" | b"b*" | b"S" | b"s" | b"n", ..) => {
                self.paint_path(operator)?;
            }
            (b"W" | b"W*", ..) => self.path.clip(operator == b"W*"),
            (b"Tf", &[size], Some(Object::Name(name))) => {
                let font = self.font(name)?;
                self.state.pen.choose(font, size);
            }
            ([b'T', _] | b"BT" | b"'" | b"\"", ..) => {
                state.pen.step(
                    operator,
                    numbers,
                    other,
                    state.to_page,
                    state.fill.grey,
                    self.shown,
                )?;
            }
            (b"q", ..) if self.saved.len() < SAVED_STATES => self.saved.push(state.clone()),
            (b"Q", ..) => self.saved.pop().into_iter().for_each(|saved| *state = saved),
            (b"cm", &[a, b, c, d, e, f], _) => state.to_page *= Affine::new([a, b, c, d, e, f]),
            (b"w", &[width], _) => state.line_width = width,
            (b"g" | b"rg" | b"k" | b"cs" | b"sc" | b"scn", ..) => {
                self.state.fill = self.colour(&self.state.fill, operator, numbers, other)?;
            }
            (b"G" | b"RG" | b"K" | b"CS" | b"SC" | b"SCN", ..) => {
                self.state.stroke = self.colour(&self.state.stroke, operator, numbers, other)?;
            }
            (b"gs", _, Some(Object::Name(name))) => self.apply_settings(name)?,
            (b"Do", _, Some(Object::Name(name))) => self.place(name)?,
            (b"BI", _, Some(Object::Stream(picture))) => self.place_inline(picture)?,
            _ => {}
        }
        Ok(())
    }

    fn font(&mut self, name: &Name) -> Result<Rc<RefCell<Font>>, LimitExceeded> {
        if let Some(font) = self.fonts.get(&**name) {
            return Ok(Rc::clone(font));
        }
        let font = self.load_font(&self.resources.get_font(name).unwrap_or_default())?;
        self.fonts.insert(name.to_vec(), Rc::clone(&font));
        Ok(font)
    }

    fn load_font(&mut self, dict: &Dict) -> Result<Rc<RefCell<Font>>, LimitExceeded> {
        let Interpreter { budget, fonts, .. } = self.interpreter;
        budget.spend(PDF_CONTENT, LOOKUP_COST + dict.data().len() as u64)?;
        Ok(Rc::clone(match fonts.entry(dict.data().as_ptr()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Rc::new(Font::new(dict, budget)?.into())),
        }))
    }

    fn apply_settings(&mut self, name: &Name) -> Result<(), LimitExceeded> {
        let settings = self.resources.get_ext_g_state(name).unwrap_or_default();
        self.interpreter.budget.spend(PDF_CONTENT, settings.data().len() as u64)?;
        if let Some(opacity) = settings.get::<f64>(CA_NS) {
            self.state.is_see_through = opacity < 0.3;
        }
        if let Some((font, size)) = settings.get::<Array>(FONT).and_then(|it| it.iter().next()) {
            let font = self.load_font(&font)?;
            self.state.pen.choose(font, size);
        }
        Ok(())
    }

    fn colour(
        &self,
        old: &Colour,
        operator: &[u8],
        numbers: &[f64],
        name: Option<&Object>,
    ) -> Result<Colour, LimitExceeded> {
        let space = match (operator, name) {
            (b"g" | b"G", _) => Space::Grey,
            (b"rg" | b"RG", _) => Space::Rgb,
            (b"k" | b"K", _) => Space::Cmyk,
            (b"cs" | b"CS", Some(name)) => {
                self.interpreter.budget.spend(PDF_CONTENT, LOOKUP_COST)?;
                Space::of(name.clone(), &self.resources.color_spaces, self.interpreter.budget)?
            }
            _ => old.space.clone(),
        };
        // A pattern has no numbers, and counts as black.
        Ok(Colour { grey: space.brightness_of_numbers(numbers), space })
    }

    fn paint_path(&mut self, operator: &[u8]) -> Result<(), LimitExceeded> {
        let (path, state) = (std::mem::take(&mut self.path), &self.state);
        let (paint, grey) = match operator {
            b"n" => (path.clipped(), 0),
            b"S" | b"s" => {
                let width = state.line_width * state.to_page.determinant().abs().sqrt();
                (Some(path.stroked(width, operator == b"s")), state.stroke.grey)
            }
            _ if state.is_see_through => return Ok(()),
            _ => (Some(path.filled(operator.ends_with(b"*"))), state.fill.grey),
        };
        paint.map_or(Ok(()), |paint| self.shown.drawing.add(paint, grey))
    }

    fn place(&mut self, name: &Name) -> Result<(), LimitExceeded> {
        let Some(object) = self.resources.get_x_object(name) else { return Ok(()) };
        if object.dict().get::<Name>(SUBTYPE).as_deref() != Some(b"Image") {
            let state = self.state.clone();
            return self.interpreter.run_form(
                object,
                self.resources,
                state,
                self.depth,
                self.shown,
            );
        }
        self.interpreter.budget.spend(PDF_CONTENT, object.dict().data().len() as u64)?;
        self.interpreter.first_pages.entry(object.obj_id()).or_insert(self.shown.number);
        let paint = Paint::Picture { picture: Piece::Stored(object), place: self.state.to_page };
        self.shown.drawing.add(paint, self.state.fill.grey)
    }

    /// Its data lives no longer than the content, so it is decoded at once.
    fn place_inline(&mut self, picture: &Stream) -> Result<(), LimitExceeded> {
        let budget = self.interpreter.budget;
        match image::decode(picture, &self.resources.color_spaces, budget) {
            Ok(grey) => {
                let picture = Piece::Inline { grey, is_stencil: image::is_stencil(picture.dict()) };
                let paint = Paint::Picture { picture, place: self.state.to_page };
                self.shown.drawing.add(paint, self.state.fill.grey)
            }
            Err(error) => {
                self.shown.is_damaged = true;
                error.downcast::<LimitExceeded>().map_or(Ok(()), |limit| Err(*limit))
            }
        }
    }
}

fn matrix(form: &Dict) -> Affine {
    form.get(MATRIX).map(Affine::new).unwrap_or_default()
}

pub(super) fn rectangle(dict: &Dict, key: &[u8]) -> Rect {
    let [x0, y0, x1, y1] = dict.get(key).unwrap_or([0.0, 0.0, 1.0, 1.0]);
    Rect::new(x0, y0, x1, y1).abs()
}
