use std::fmt::Write;

pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

pub fn rect(x: f64, y: f64, width: f64, height: f64) -> Rect {
    Rect { x, y, width, height }
}

impl Rect {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn style(self) -> String {
        let (x, y) = (self.x.round(), self.y.round());
        format!(
            "left:{x}px;top:{y}px;width:{}px;height:{}px",
            self.right().round() - x,
            self.bottom().round() - y
        )
    }
}

/// Equal cells that fill an area, row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grid {
    pub area: Rect,
    pub columns: u32,
    pub rows: u32,
    pub gap: f64,
}

impl Grid {
    pub fn cell(self, index: u32) -> Rect {
        let width = (self.area.width + self.gap) / f64::from(self.columns);
        let height = (self.area.height + self.gap) / f64::from(self.rows);
        let (column, row) = (f64::from(index % self.columns), f64::from(index / self.columns));
        rect(self.area.x + column * width, self.area.y + row * height, width - self.gap, height - self.gap)
    }
}

/// The way that a wire takes, and its dots with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route(pub Vec<Point>);

const CORNER: f64 = 7.0;

fn distance(from: Point, to: Point) -> f64 {
    ((to.0 - from.0).powi(2) + (to.1 - from.1).powi(2)).sqrt()
}

fn towards(from: Point, to: Point, by: f64) -> Point {
    let share = by / distance(from, to);
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}

impl Route {
    pub fn from(point: Point) -> Route {
        Route(vec![point])
    }

    /// An S-bend between two points that both face up and down.
    pub fn bend(from: Point, to: Point) -> Route {
        let point = |step| {
            let along = f64::from(step) / 10.0;
            let eased = along * along * (3.0 - 2.0 * along);
            (
                from.0 + (to.0 - from.0) * eased,
                from.1 + (to.1 - from.1) * (1.5 * along - 1.5 * along * along + along.powi(3)),
            )
        };
        Route((0..=10).map(point).collect())
    }

    pub fn end(&self) -> Point {
        self.0[self.0.len() - 1]
    }

    pub fn across(self, x: f64) -> Route {
        let y = self.end().1;
        self.to((x, y))
    }

    pub fn along(self, y: f64) -> Route {
        let x = self.end().0;
        self.to((x, y))
    }

    fn to(mut self, point: Point) -> Route {
        if point != self.end() {
            self.0.push(point);
        }
        self
    }

    pub fn reversed(mut self) -> Route {
        self.0.reverse();
        self
    }

    pub fn length(&self) -> f64 {
        self.0.windows(2).map(|pair| distance(pair[0], pair[1])).sum()
    }

    pub fn point_at(&self, mut travelled: f64) -> Point {
        for pair in self.0.windows(2) {
            let length = distance(pair[0], pair[1]);
            if travelled < length {
                return towards(pair[0], pair[1], travelled);
            }
            travelled -= length;
        }
        self.end()
    }

    /// SVG path data with rounded corners, stopping `short` of the end.
    pub fn path(&self, short: f64) -> String {
        let mut path = format!("M{:.1} {:.1}", self.0[0].0, self.0[0].1);
        for &[before, corner, after] in self.0.array_windows() {
            let radius = CORNER.min(distance(before, corner) / 2.0).min(distance(corner, after) / 2.0);
            let (enter, leave) = (towards(corner, before, radius), towards(corner, after, radius));
            let _ = write!(
                path,
                "L{:.1} {:.1}Q{:.1} {:.1} {:.1} {:.1}",
                enter.0, enter.1, corner.0, corner.1, leave.0, leave.1
            );
        }
        let end = self.point_at(self.length() - short);
        path + &format!("L{:.1} {:.1}", end.0, end.1)
    }

    /// SVG path data for an arrowhead whose tip is the end.
    pub fn arrowhead(&self, size: f64) -> String {
        let tip = self.end();
        let base = towards(tip, self.0[self.0.len() - 2], size);
        let (dx, dy) = (0.62 * (base.1 - tip.1), 0.62 * (tip.0 - base.0));
        format!(
            "M{:.1} {:.1}L{:.1} {:.1} {:.1} {:.1}z",
            tip.0,
            tip.1,
            base.0 + dx,
            base.1 + dy,
            base.0 - dx,
            base.1 - dy
        )
    }
}
