//! Rewrites a step by a rule: everywhere, or at one of the sites where it applies.

use super::build::{as_triple, braced, is_filter, is_joined};
use crate::sparql::syntax::{Element, Expr, Form, Group, Path, Site, Step, SubSelect, TriplePattern, Var};

/// Gives what stands in the place of a part, or `None` where it does not apply. Some see the whole step too.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    Expr(fn(&Expr, &Step) -> Option<Expr>),
    Path(fn(&Path) -> Option<Path>),
    Triple(fn(&TriplePattern, &Step) -> Option<Element>),
    /// Gives the group that holds the element.
    Element(fn(Position) -> Option<Group>),
    /// The query itself, or a subquery.
    Select(fn(&SubSelect) -> Option<SubSelect>),
    Step(fn(&Step) -> Option<Step>),
}

/// An element with those before and after it in its group.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    pub before: &'a [Element],
    pub element: &'a Element,
    pub after: &'a [Element],
}

impl<'a> Position<'a> {
    fn at(elements: &'a [Element], at: usize) -> Self {
        Position { before: &elements[..at], element: &elements[at], after: &elements[at + 1..] }
    }

    /// The group with these in the element's place.
    pub fn holding(self, elements: impl IntoIterator<Item = Element>) -> Group {
        Group::of(self.before.iter().cloned().chain(elements).chain(self.after.iter().cloned()))
    }

    /// The elements that give the rows which this one meets.
    pub fn left(self) -> Vec<Element> {
        self.before.iter().filter(|element| !is_filter(element)).cloned().collect()
    }

    pub fn left_vars(self) -> Vec<Var> {
        Group::of(self.left()).vars_in_scope()
    }

    /// The group with `first` in the place of the element and its left side. Filters still cover all of it.
    pub fn starting_with(self, first: Element) -> Group {
        let filters = self.before.iter().filter(|element| is_filter(element));
        Group::of([first].into_iter().chain(filters.chain(self.after).cloned()))
    }
}

impl Rule {
    /// `None` if it applies nowhere. It never looks into what it has put in.
    pub fn everywhere(self, step: &Step) -> Option<Step> {
        match self {
            Rule::Expr(rule) => replace_all(step, &|expr| rule(expr, step)),
            Rule::Path(rule) => replace_all(step, &rule),
            Rule::Triple(rule) => replace_all(step, &|element| rule(&as_triple(element)?, step)),
            Rule::Element(rule) => replace_all(step, &|group| at_each_element(group, rule)),
            Rule::Step(rule) => rule(step),
            Rule::Select(rule) => {
                let inner = replace_all(step, &|element| in_subquery(element, rule));
                at_top(inner.as_ref().unwrap_or(step), rule).or(inner)
            }
        }
    }

    /// How many places there are at which it alone may apply.
    pub fn count_sites(self, step: &Step) -> usize {
        let mut count = 0;
        self.for_each_site(step, &mut |_| count += 1);
        count
    }

    /// The step as rewritten at that one of them.
    pub fn at_site(self, step: &Step, site: usize) -> Option<Step> {
        let (mut sites, mut found) = (0.., None);
        self.for_each_site(step, &mut |rewritten| {
            if sites.next() == Some(site) {
                found = Some(rewritten());
            }
        });
        found
    }

    fn for_each_site(self, step: &Step, visit: SiteVisitor) {
        match self {
            Rule::Expr(rule) => replace_each(step, &|expr| Vec::from_iter(rule(expr, step)), visit),
            Rule::Path(rule) => replace_each(step, &|path| Vec::from_iter(rule(path)), visit),
            Rule::Triple(rule) => replace_each(
                step,
                &|element| Vec::from_iter(as_triple(element).and_then(|it| rule(&it, step))),
                visit,
            ),
            Rule::Element(rule) => replace_each(step, &|group| under_each_plan(group, rule), visit),
            Rule::Step(rule) => rule(step).iter().for_each(|whole| visit(&|| whole.clone())),
            Rule::Select(rule) => {
                at_top(step, rule).iter().for_each(|whole| visit(&|| whole.clone()));
                replace_each(step, &|element| Vec::from_iter(in_subquery(element, rule)), visit);
            }
        }
    }
}

/// Gets a way to make the step as rewritten at a site, since most are only counted.
type SiteVisitor<'a> = &'a mut dyn FnMut(&dyn Fn() -> Step);

fn at_each_element(group: &Group, rule: fn(Position) -> Option<Group>) -> Option<Group> {
    let mut changed = None::<Group>;
    // Counted from the end, since a rule may gather what is before its element.
    for from_end in (1..=group.elements.len()).rev() {
        let elements = &changed.as_ref().unwrap_or(group).elements;
        let at = elements.len().checked_sub(from_end);
        changed = at.and_then(|at| rule(Position::at(elements, at))).or(changed);
    }
    changed
}

/// Joins commute, so a plan may also take an element after those that follow it. An OPTIONAL, a MINUS or a
/// BIND takes its left side along.
fn under_each_plan(group: &Group, rule: fn(Position) -> Option<Group>) -> Vec<Group> {
    let mut rewritten = Vec::new();
    for position in (0..group.elements.len()).map(|at| Position::at(&group.elements, at)) {
        rewritten.extend(rule(position));
        let Position { before, element, after } = position;
        let passable = after.iter().take_while(|it| is_joined(it) || is_filter(it)).count();
        let joined: Vec<usize> = (0..passable).filter(|at| is_joined(&after[*at])).collect();
        if is_filter(element) || joined.is_empty() {
            continue;
        }
        let (kept, moved) = match is_joined(element) {
            true => (before.to_vec(), element.clone()),
            false => (
                before.iter().filter(|it| is_filter(it)).cloned().collect(),
                braced([position.left(), vec![element.clone()]].concat()),
            ),
        };
        let mut choices = vec![&joined[..]];
        choices.extend(joined.chunks(1).filter(|one| one.len() < joined.len()));
        for chosen in choices {
            let (first, later): (Vec<_>, Vec<_>) =
                after.iter().cloned().enumerate().partition(|(at, _)| chosen.contains(at));
            let before: Vec<_> = kept.iter().cloned().chain(first.into_iter().map(|(_, it)| it)).collect();
            let after: Vec<_> = later.into_iter().map(|(_, it)| it).collect();
            rewritten.extend(rule(Position { before: &before, element: &moved, after: &after }));
        }
    }
    rewritten
}

fn in_subquery(element: &Element, rule: fn(&SubSelect) -> Option<SubSelect>) -> Option<Element> {
    let Element::Select(select) = element else { return None };
    Some(Element::Select(Box::new(rule(select)?)))
}

fn at_top(step: &Step, rule: fn(&SubSelect) -> Option<SubSelect>) -> Option<Step> {
    let Step::Query(query) = step else { return None };
    let projection = query.projection().cloned().unwrap_or_default();
    let SubSelect { projection, body } = rule(&SubSelect { projection, body: query.body.clone() })?;
    let mut query = query.clone();
    query.body = body;
    if let Form::Select(old) = &mut query.form {
        *old = projection;
    }
    Some(Step::Query(query))
}

fn change_nth<T: Site>(step: &mut Step, position: usize, change: &dyn Fn(&T) -> Option<T>) {
    let mut positions = 0..;
    T::change_each(step, &mut |part| {
        if positions.next() == Some(position)
            && let Some(replacement) = change(part)
        {
            *part = replacement;
        }
    });
}

fn replace_all<T: Site>(step: &Step, rule: &dyn Fn(&T) -> Option<T>) -> Option<Step> {
    let mut applies = Vec::new();
    T::each(step, &mut |part| applies.push(rule(part).is_some()));
    let mut changed = applies.contains(&true).then(|| step.clone())?;
    // From the last to the first, so that no replacement moves a part that is still to come.
    for position in (0..applies.len()).rev().filter(|position| applies[*position]) {
        change_nth(&mut changed, position, rule);
    }
    Some(changed)
}

fn replace_each<T: Site>(step: &Step, rule: &dyn Fn(&T) -> Vec<T>, visit: SiteVisitor) {
    let mut position = 0;
    T::each(step, &mut |part| {
        for replacement in rule(part) {
            visit(&|| {
                let mut changed = step.clone();
                change_nth(&mut changed, position, &|_: &T| Some(replacement.clone()));
                changed
            });
        }
        position += 1;
    });
}
