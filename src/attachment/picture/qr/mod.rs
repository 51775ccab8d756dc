//! Searches pictures for QR codes.
//!
//! Nearly all pictures in mail have none, so the two steps that touch every pixel are ours and work
//! on many pixels at a time. rxing confirms the finder patterns, samples the grid and decodes it.

mod finders;
mod threshold;

use rxing::common::BitMatrix;
use rxing::common::cpp_essentials::ConcentricPattern;
use rxing::qrcode::cpp_port::decoder::Decode;
use rxing::qrcode::cpp_port::detector::{GenerateFinderPatternSets, SampleQR};

use super::{Channels, Grey, charge};
use crate::attachment::Analysis;
use crate::attachment::target::with_scheme;
use crate::container::Budget;
use crate::limits::{LimitExceeded, QR_CANDIDATES};

/// The smallest code has 21 modules on a side.
pub(crate) const SMALLEST_SIDE: usize = 21;

/// A finder pattern is 7 modules wide. Below this many pixels, its code may need enlarging.
const FINE_FINDER: i32 = 28;

/// Enlarged squares in one picture.
const MOST_ENLARGEMENTS: usize = 4;

/// The codes found so far.
pub(crate) struct Search<'a> {
    pub budget: &'a Budget,
    payloads: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, payloads: Vec::new() }
    }

    /// Whether a picture of this size can hold a code. If so, its pixels are charged.
    pub fn admits(&self, width: usize, height: usize) -> Result<bool, LimitExceeded> {
        if width.min(height) < SMALLEST_SIDE {
            return Ok(false);
        }
        charge(self.budget, width, height).map(|()| true)
    }

    /// Hands over the codes found since the last report.
    pub fn report(&mut self, found: &mut Analysis, spot: &str) {
        for payload in self.payloads.drain(..) {
            // The bookmark and contact formats escape the colon of a URL.
            let payload = with_scheme(payload.trim()).unwrap_or(payload).replace("\\:", ":");
            found.add_qr_code(&payload, spot);
            // One without a link may hold a number to call.
            if !payload.contains("://") && !payload.contains("www.") {
                found.add_text(&payload, spot);
            }
        }
    }

    /// Searches a picture as it shows on a white page and, if that hides some of it, on a black one.
    pub fn look_at_samples(
        &mut self,
        width: usize,
        height: usize,
        channels: Channels,
        samples: &[u8],
    ) -> Result<(), LimitExceeded> {
        self.look_at(&Grey::of(width, height, channels, samples, 255))?;
        if channels.hides_on_white(samples) {
            self.look_at(&Grey::of(width, height, channels, samples, 0))?;
        }
        Ok(())
    }

    /// Searches at full size, and then smaller and larger unless every finder pattern is explained.
    pub fn look_at(&mut self, picture: &Grey) -> Result<(), LimitExceeded> {
        if picture.width.min(picture.height) < SMALLEST_SIDE {
            return Ok(());
        }
        let full = self.pass(picture)?;
        if full.is_settled() {
            return Ok(());
        }
        let mut smaller = picture.halved();
        while smaller.width.min(smaller.height) >= 3 * SMALLEST_SIDE {
            if self.pass(&smaller)?.is_settled() && full.loose.len() <= 3 {
                return Ok(());
            }
            smaller = smaller.halved();
        }
        self.enlarge(picture, full.loose)
    }

    fn enlarge(
        &mut self,
        picture: &Grey,
        mut loose: Vec<ConcentricPattern>,
    ) -> Result<(), LimitExceeded> {
        let side = picture.width.max(picture.height);
        // In so small a picture even the finder patterns may blur.
        if side <= 6 * SMALLEST_SIDE {
            return self.pass(&picture.doubled_around(0, 0, side)).map(drop);
        }
        loose.retain(|finder| finder.size < FINE_FINDER);
        for _ in 0..MOST_ENLARGEMENTS {
            let Some(finder) = loose.pop() else { break };
            let reach = 12 * finder.size as usize;
            let others = loose.len();
            loose.retain(|other| other.p.distance(finder.p) > reach as f32);
            if loose.len() < others {
                self.pass(&picture.doubled_around(
                    finder.p.x as usize,
                    finder.p.y as usize,
                    reach,
                ))?;
            }
        }
        Ok(())
    }

    fn pass(&mut self, picture: &Grey) -> Result<Pass, LimitExceeded> {
        let mut pass = Pass { has_code: false, loose: Vec::new() };
        let Some(dark) = threshold::dark_pixels(picture) else { return Ok(pass) };
        let mut light = dark.clone();
        light.flip_self();
        let [on_light, on_dark] = finders::find(&dark, &light, self.budget)?;
        self.decode(&dark, on_light, &mut pass)?;
        self.decode(&light, on_dark, &mut pass)?;
        Ok(pass)
    }

    fn decode(
        &mut self,
        modules: &BitMatrix,
        mut finders: Vec<ConcentricPattern>,
        pass: &mut Pass,
    ) -> Result<(), LimitExceeded> {
        let mut used = Vec::new();
        for set in GenerateFinderPatternSets(&mut finders) {
            let corners = [set.bl, set.tl, set.tr];
            if corners.iter().any(|corner| used.contains(corner)) {
                continue;
            }
            self.budget.spend(QR_CANDIDATES, 1)?;
            let Ok(grid) = SampleQR(modules, &set) else { continue };
            let bits = rxing::common::DetectorRXingResult::getBits(&grid);
            let Some(code) = Decode(bits).ok().filter(|code| code.isValid()) else { continue };
            let payload = code.text();
            if !self.payloads.contains(&payload) {
                self.payloads.push(payload);
            }
            pass.has_code = true;
            used.extend(corners);
        }
        pass.loose.extend(finders.into_iter().filter(|finder| !used.contains(finder)));
        Ok(())
    }
}

/// What one look at a picture showed.
struct Pass {
    has_code: bool,
    /// The finder patterns that belong to no decoded code.
    loose: Vec<ConcentricPattern>,
}

impl Pass {
    /// A code's own modules often form one more pattern, but a second code would leave more.
    fn is_settled(&self) -> bool {
        self.has_code && self.loose.len() < 2
    }
}
