//! Keeping the nearest of many points, with all that tie for the last place.

/// Distances that are checked together for a new neighbour.
const RUN: usize = 64;

/// A stored point and its squared distance.
#[derive(Debug, Clone, Copy)]
pub struct Neighbour {
    pub point: usize,
    pub distance: f32,
}

pub struct Shortlist {
    wanted: usize,
    found: Vec<Neighbour>,
    reach: f32,
    /// The length at which the list is next cut back.
    room: usize,
}

impl Shortlist {
    pub fn new(wanted: usize) -> Self {
        Self { wanted, found: Vec::new(), reach: f32::INFINITY, room: wanted }
    }

    /// No point further than this can get on the list.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    /// Considers the points from `first` on.
    pub fn offer(&mut self, first: usize, distances: &[f32]) {
        for (first, distances) in (first..).step_by(RUN).zip(distances.chunks(RUN)) {
            let reach = self.reach;
            // Without an early exit this compiles to a few vector comparisons.
            if distances.iter().fold(false, |any, &distance| any | (distance <= reach)) {
                let near = (first..).zip(distances).filter(|&(_, &distance)| distance <= reach);
                self.found.extend(near.map(|(point, &distance)| Neighbour { point, distance }));
                if self.found.len() >= self.room {
                    self.cut_back();
                }
            }
        }
    }

    fn cut_back(&mut self) {
        let last = self.wanted.saturating_sub(1);
        if last < self.found.len() {
            let reach = self
                .found
                .select_nth_unstable_by(last, |a, b| a.distance.total_cmp(&b.distance))
                .1
                .distance;
            self.found.retain(|neighbour| neighbour.distance <= reach);
            (self.reach, self.room) = (reach, 2 * self.found.len());
        }
    }

    /// The list, nearest first.
    pub fn finish(mut self) -> Vec<Neighbour> {
        self.cut_back();
        self.found
            .sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.point.cmp(&b.point)));
        self.found
    }
}
