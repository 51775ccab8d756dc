//! How bright a colour is. That is all that a QR scanner sees, so profiles and inks are not modelled.

use hayro_syntax::object::dict::keys::N;
use hayro_syntax::object::{Dict, Object};

use super::stream;
use crate::attachment::picture::{blend, luma};
use crate::container::Budget;
use crate::limits::LimitExceeded;

#[derive(Clone, Default, PartialEq)]
pub(super) enum Space {
    #[default]
    Grey,
    Rgb,
    Cmyk,
    Lab,
    /// So many inks, any of which darkens.
    Inks(usize),
    /// The brightness of each index.
    Indexed(std::rc::Rc<[u8]>),
}

impl Space {
    /// `named` holds the spaces that a page has given names.
    pub fn of(space: Object, named: &Dict, budget: &Budget) -> Result<Self, LimitExceeded> {
        let space = match space {
            Object::Name(name) => named.get(&name).unwrap_or(Object::Name(name)),
            other => other,
        };
        let [family, base, _, table] = parts(space);
        if !matches!(family.clone().and_then(Object::into_name).as_deref(), Some(b"Indexed" | b"I"))
        {
            return Ok(Self::direct(family, base));
        }
        let [family, detail, ..] = base.map(parts).unwrap_or_default();
        let base = Self::direct(family, detail);
        let table = match table {
            Some(Object::Stream(table)) => stream::data(&table, budget)?.unwrap_or_default(),
            Some(Object::String(table)) => table.to_vec().into(),
            _ => Default::default(),
        };
        let colours = table.chunks_exact(base.components()).take(256);
        Ok(Self::Indexed(colours.map(|colour| base.brightness(colour)).collect()))
    }

    fn direct(family: Option<Object>, detail: Option<Object>) -> Self {
        match (family.and_then(Object::into_name).as_deref(), detail) {
            (Some(b"DeviceRGB" | b"RGB" | b"CalRGB"), _) => Self::Rgb,
            (Some(b"DeviceCMYK" | b"CMYK"), _) => Self::Cmyk,
            (Some(b"Lab"), _) => Self::Lab,
            (Some(b"Separation"), _) => Self::Inks(1),
            (Some(b"DeviceN"), Some(Object::Array(inks))) => {
                Self::Inks(inks.raw_iter().take(32).count().max(1))
            }
            (Some(b"ICCBased"), Some(Object::Stream(profile))) => match profile.dict().get(N) {
                Some(3_u8) => Self::Rgb,
                Some(4) => Self::Cmyk,
                _ => Self::Grey,
            },
            _ => Self::Grey,
        }
    }

    pub fn components(&self) -> usize {
        match self {
            Self::Grey | Self::Indexed(_) => 1,
            Self::Rgb | Self::Lab => 3,
            Self::Cmyk => 4,
            Self::Inks(count) => *count,
        }
    }

    /// For a colour as a page's instructions give it.
    pub fn brightness_of_numbers(&self, numbers: &[f64]) -> u8 {
        let scale = match self {
            Self::Indexed(_) => 1.0,
            Self::Lab => 2.55,
            _ => 255.0,
        };
        self.brightness(&numbers.iter().map(|number| (number * scale) as u8).collect::<Vec<_>>())
    }

    /// For a colour with a byte to each component. A malformed one is black.
    pub fn brightness(&self, colour: &[u8]) -> u8 {
        match (self, colour) {
            (Self::Grey | Self::Lab, &[grey, ..]) => grey,
            (Self::Rgb, &[red, green, blue]) => luma(red, green, blue),
            (Self::Cmyk, &[c, m, y, black]) => blend(0, black, luma(!c, !m, !y)),
            (Self::Inks(_), inks) => inks.iter().max().map_or(0, |most| !most),
            (Self::Indexed(table), &[index]) => table.get(usize::from(index)).map_or(0, |it| *it),
            _ => 0,
        }
    }
}

/// A space is a name, or an array that starts with one.
fn parts(space: Object) -> [Option<Object>; 4] {
    match space {
        Object::Array(array) => {
            let mut parts = array.iter::<Object>();
            std::array::from_fn(|_| parts.next())
        }
        name => [Some(name), None, None, None],
    }
}
