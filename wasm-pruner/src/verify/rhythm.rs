//! What moves by itself: clocks, carousels and feeds, known by the rhythm of their changes.

use crate::dom::Flat;
use js_sys::WeakMap;
use web_sys::{Element, Node};

/// Changes closer together than this are one burst.
pub const BURST_MS: f64 = 70.0;
/// An element that has been still this long no longer counts as moving.
const FORGET_MS: f64 = 30_000.0;
/// More than any period that is remembered.
const PERIODS: f64 = 32_768.0;

/// How an element has behaved, at the moment that it changes again.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Habit {
    Still,
    /// It last changed unasked this many milliseconds ago.
    Lately(f64),
    Moving,
}

thread_local! {
    static ELEMENTS: WeakMap = WeakMap::new();
    /// Boxes in which ever other elements change, as in a table of prices.
    static REGIONS: WeakMap = WeakMap::new();
}

/// Notes a change that the action's own code did not make. A `stray` one has no likely cause either.
pub fn note(element: &Element, now: f64, stray: bool) {
    if stray && habit(element, now) != Habit::Moving {
        REGIONS.with(|beats| regions(element).for_each(|region| Beat::strike(beats, &region, now)));
    }
    ELEMENTS.with(|beats| Beat::strike(beats, element, now));
}

/// What a feed adds is as restless as the feed.
pub fn hand_down(parent: &Element, child: &Node) {
    ELEMENTS.with(|beats| beats.set(child, &beats.get(parent)));
}

/// The element's changes have turned out to be an action's.
pub fn acquit(element: &Element) {
    ELEMENTS.with(|beats| beats.delete(element));
}

pub fn habit(element: &Element, now: f64) -> Habit {
    ELEMENTS.with(|beats| Beat::of(beats, element)).map_or(Habit::Still, |beat| beat.habit(now))
}

pub fn is_in_restless_region(element: &Element, now: f64) -> bool {
    let restless = |region: Element| {
        let beat = REGIONS.with(|beats| Beat::of(beats, &region));
        beat.is_some_and(|beat| beat.bursts > 2 && beat.goes_on(now))
    };
    regions(element).any(restless)
}

fn regions(element: &Element) -> impl Iterator<Item = Element> + use<> {
    std::iter::successors(element.parent_element(), |at| at.parent_element())
        .take(3)
        .take_while(|at| !at.is("html,body"))
}

/// It is packed into one number for the weak map.
#[derive(Debug, Clone, Copy)]
struct Beat {
    last: f64,
    period: f64,
    /// Counted up to 3.
    bursts: u32,
}

impl Beat {
    fn of(beats: &WeakMap, element: &Element) -> Option<Self> {
        let packed = beats.get(element).as_f64()?;
        let times = (packed / 4.0).floor();
        Some(Self {
            last: (times / PERIODS).floor(),
            period: times % PERIODS,
            bursts: (packed % 4.0) as u32,
        })
    }

    fn strike(beats: &WeakMap, element: &Element, now: f64) {
        let beat = Self::after(Self::of(beats, element), now);
        let times = beat.last.floor() * PERIODS + beat.period.floor();
        beats.set(element, &(times * 4.0 + f64::from(beat.bursts)).into());
    }

    fn after(earlier: Option<Self>, now: f64) -> Self {
        match earlier {
            Some(beat) if now - beat.last <= BURST_MS => beat,
            Some(beat) if beat.goes_on(now) => {
                // A feed comes at uneven times, so a long pause is not soon forgotten.
                let period = (now - beat.last).max(beat.period * 0.8);
                Self { last: now, period, bursts: (beat.bursts + 1).min(3) }
            }
            _ => Self { last: now, period: 0.0, bursts: 1 },
        }
    }

    /// A page that is loading changes in quick bursts too, but then stops.
    fn goes_on(self, now: f64) -> bool {
        let gap = now - self.last;
        gap < FORGET_MS && (self.bursts < 2 || gap < self.period * 3.0 + 200.0)
    }

    fn habit(self, now: f64) -> Habit {
        let gap = now - self.last;
        let on_the_beat = (gap - self.period).abs() < self.period * 0.2 + 40.0;
        match self.bursts {
            _ if gap >= FORGET_MS => Habit::Still,
            3 if self.goes_on(now) => Habit::Moving,
            2 if on_the_beat => Habit::Moving,
            _ => Habit::Lately(gap),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn habit_after(changes: &[f64], now: f64) -> Habit {
        let beat = changes.iter().fold(None, |beat, &at| Some(Beat::after(beat, at)));
        beat.map_or(Habit::Still, |beat| beat.habit(now))
    }

    #[test]
    fn a_clock_is_moving_and_a_page_that_has_loaded_is_not() {
        assert_eq!(habit_after(&[0.0, 1000.0], 2010.0), Habit::Moving);
        assert_eq!(habit_after(&[0.0, 900.0, 1100.0], 2500.0), Habit::Moving);
        assert_eq!(habit_after(&[0.0, 1000.0], 1400.0), Habit::Lately(400.0));
        assert_eq!(habit_after(&[0.0, 100.0, 200.0], 2000.0), Habit::Lately(1800.0));
        assert_eq!(habit_after(&[0.0], 40_000.0), Habit::Still);
    }
}
