//! A picture as a phone's scanner sees it: brightness alone.

/// Rows of pixels, from 0 for black to 255 for white.
#[derive(Clone)]
pub(crate) struct Grey {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

/// The bytes of one pixel of a decoded picture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channels {
    Grey = 1,
    GreyAlpha = 2,
    Rgb = 3,
    Rgba = 4,
}

impl Channels {
    pub fn of(count: usize) -> Option<Self> {
        [Self::Grey, Self::GreyAlpha, Self::Rgb, Self::Rgba].get(count.checked_sub(1)?).copied()
    }

    /// Whether there are both clear and light pixels, which a white page would not tell apart.
    pub fn hides_on_white(self, samples: &[u8]) -> bool {
        let pixels = || samples.chunks_exact(self as usize);
        let alpha = self as usize - 1;
        matches!(self, Self::GreyAlpha | Self::Rgba)
            && pixels().any(|pixel| pixel[alpha] < 128)
            && pixels().any(|pixel| pixel[alpha] >= 128 && pixel[alpha / 2] >= 192)
    }
}

#[inline]
pub(crate) fn luma(red: u8, green: u8, blue: u8) -> u8 {
    ((77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue)) >> 8) as u8
}

#[inline]
pub(crate) fn blend(paint: u8, alpha: u8, backdrop: u8) -> u8 {
    let (paint, alpha) = (u16::from(paint), u16::from(alpha));
    ((paint * alpha + u16::from(backdrop) * (255 - alpha)) / 255) as u8
}

impl Grey {
    pub fn white(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![255; width * height] }
    }

    /// The samples as they look on a backdrop. Those that are missing at the end are white.
    pub fn of(width: usize, height: usize, channels: Channels, samples: &[u8], on: u8) -> Self {
        fn each<const N: usize>(samples: &[u8], grey: impl Fn([u8; N]) -> u8) -> Vec<u8> {
            samples.as_chunks().0.iter().map(|&pixel| grey(pixel)).collect()
        }
        let mut pixels = match channels {
            Channels::Grey => samples.to_vec(),
            Channels::GreyAlpha => each(samples, |[grey, alpha]| blend(grey, alpha, on)),
            Channels::Rgb => each(samples, |[r, g, b]| luma(r, g, b)),
            Channels::Rgba => each(samples, |[r, g, b, alpha]| blend(luma(r, g, b), alpha, on)),
        };
        pixels.resize(width * height, 255);
        Self { width, height, pixels }
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.pixels[y * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.pixels[y * self.width..][..self.width]
    }

    /// Half as wide and high, which evens out noise and joins dots into modules.
    pub fn halved(&self) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        let sum = |pair: &[u8; 2]| {
            let both = u16::from_le_bytes(*pair);
            (both & 0xff) + (both >> 8)
        };
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            let pairs = self.row(2 * y).as_chunks().0.iter().zip(self.row(2 * y + 1).as_chunks().0);
            pixels.extend(pairs.map(|(above, below)| ((sum(above) + sum(below)) / 4) as u8));
        }
        Self { width, height, pixels }
    }

    /// The square around a point at twice the size, which recovers edges that lie within pixels.
    pub fn doubled_around(&self, x: usize, y: usize, reach: usize) -> Self {
        let columns = x.saturating_sub(reach)..self.width.min(x + reach);
        let rows = y.saturating_sub(reach)..self.height.min(y + reach);
        let mix = |near: u8, far: u8| ((3 * u16::from(near) + u16::from(far) + 2) / 4) as u8;
        let mut pixels = Vec::with_capacity(4 * columns.len() * rows.len());
        for y in rows.clone() {
            for neighbour in [y.saturating_sub(1), (y + 1).min(self.height - 1)] {
                let near = &self.row(y)[columns.clone()];
                let far = &self.row(neighbour)[columns.clone()];
                let line: Vec<u8> = near.iter().zip(far).map(|(&a, &b)| mix(a, b)).collect();
                pixels.extend(line.first());
                let pairs = line.iter().zip(&line[1..]);
                pixels.extend(pairs.flat_map(|(&a, &b)| [mix(a, b), mix(b, a)]));
                pixels.extend(line.last());
            }
        }
        Self { width: 2 * columns.len(), height: 2 * rows.len(), pixels }
    }
}
