//! The graph of how values flow through a whole file.
//!
//! | A value goes | By |
//! |---|---|
//! | From a variable's definition to its uses | The versions of [`Hssa`], so the order of statements counts |
//! | Into a call and out again | Its arguments and its result. Every call of a routine shares that routine's nodes. |
//! | Through a pointer, or through COMMON to another routine | One node for each object, whatever the order |

use do10_ir::run::Site;
use do10_ir::{
    AreaKind, BitSet, Call, Cfg, EntityRef, Expr, Instr, Operand, Phi, Program, Routine, RoutineId, RoutineKind,
    StmtId, Storage, UnaryOp, VarId, Wanted,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Link;
use super::sinks::sinks;
use crate::analysis::points_to::UNKNOWN;
use crate::analysis::{Aliases, Analyses, Bases, Def, Hssa, ModRef, Object, Place, PointsTo, Target, Version};

/// A witness shows only the links. The other nodes join them up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Link(Link),
    Version(RoutineId, Version),
    /// What callers give a parameter.
    Received(RoutineId, VarId),
    /// Where a parameter passed by reference is. Like a subscript, that taints all that is loaded or stored there.
    Address(RoutineId, VarId),
    /// What a routine writes in a parameter passed by reference.
    Written(RoutineId, VarId),
    Result(RoutineId),
    /// How many cells an allocated object has.
    Length(usize),
}

#[derive(Default)]
pub(super) struct Flows {
    edges: FxHashMap<Node, Vec<Node>>,
    pub(super) sources: Vec<Link>,
    pub(super) sinks: Vec<Link>,
}

impl Flows {
    pub(super) fn new(program: &Program, analyses: &Analyses, modref: &ModRef) -> Flows {
        let (mut flows, points_to) = (Flows::default(), analyses.points_to());
        // A library is there to be called, and a routine outside the file may call back.
        let is_open = program.entry().is_none() || points_to.calls.shown(program).any(|id| points_to.is_external(id));
        let is_reached = points_to.calls.reached(program);
        for (id, routine) in program.defined().filter(|(id, _)| is_open || is_reached[id.index()]) {
            let facts = analyses.of(id);
            let cfg = facts.cfg(routine);
            let (aliases, hssa, bases) = (facts.aliases(routine), facts.hssa(routine), modref.bases(id));
            let mut builder =
                Builder { flows: &mut flows, program, points_to, modref, id, routine, cfg, aliases, hssa, bases };
            builder.add_sources(is_open);
            builder.add_entry();
            builder.add_versions();
            for stmt in cfg.reachable_stmts() {
                builder.add_sinks(stmt);
                builder.add_stmt(stmt);
            }
            builder.add_results(hssa.merges(cfg.exit()));
        }
        let is_address = |source: &Link| matches!(*source, Link::Given(id, var) if program[id][var].ty.is_address());
        if is_open || flows.sources.iter().any(is_address) {
            flows.add_stray_stores(points_to);
        }
        flows
    }

    /// What is stored through an address from outside the file may land in anything that is read.
    fn add_stray_stores(&mut self, points_to: &PointsTo) {
        for object in UNKNOWN + 1..points_to.object_count() {
            if !self.successors(Link::Stored(object).into()).is_empty() {
                self.add(Link::Stored(UNKNOWN), Link::Stored(object));
            }
        }
    }

    pub(super) fn successors(&self, node: Node) -> &[Node] {
        self.edges.get(&node).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, from: impl Into<Node>, to: impl Into<Node>) {
        self.edges.entry(from.into()).or_default().push(to.into());
    }
}

/// Adds the edges of one routine.
struct Builder<'a> {
    flows: &'a mut Flows,
    program: &'a Program,
    points_to: &'a PointsTo,
    modref: &'a ModRef<'a>,
    id: RoutineId,
    routine: &'a Routine,
    cfg: &'a Cfg,
    aliases: &'a Aliases,
    hssa: &'a Hssa,
    bases: &'a Bases<'a>,
}

impl<'a> Builder<'a> {
    /// A fragment's inputs are input, and so is all that a caller outside the file hands over.
    fn add_sources(&mut self, is_open: bool) {
        let mut given = self.routine.inputs.clone();
        if self.routine.kind != RoutineKind::Subprogram || is_open && self.points_to.calls.is_root(self.id) {
            given.extend(&self.routine.params);
        }
        if self.program.entry().is_none() {
            given.extend(self.routine.vars().keys().filter(|&var| self.is_common(var)));
        }
        for var in given {
            let link = Link::Given(self.id, var);
            self.flows.sources.push(link);
            self.flows.add(link, Node::Received(self.id, var));
            // Other names may share its bytes.
            if matches!(self.routine[var].storage, Storage::Area { .. }) {
                self.store(link, self.bases.objects(Operand::Addr(var)));
                for &other in self.aliases.overlapping(self.aliases.place(var)) {
                    self.flows.add(link, self.on_entry(other));
                }
            }
        }
    }

    fn is_common(&self, var: VarId) -> bool {
        let Storage::Area { area, .. } = self.routine[var].storage else { return false };
        self.program.areas[area].kind == AreaKind::Common
    }

    /// What variables hold on the way in, and where a pointer could find that.
    fn add_entry(&mut self) {
        let runs_later = self.routine.kind == RoutineKind::Subprogram || self.points_to.calls.sites(self.id) > 0;
        for (var, variable) in self.routine.vars() {
            let on_entry = self.on_entry(self.aliases.place(var));
            let (received, objects) = (Node::Received(self.id, var), self.bases.objects(Operand::Addr(var)));
            self.flows.add(received, on_entry);
            // Nothing kills the pool, so this one flow stands for all that calls may do to the variable.
            if self.aliases.is_pooled(var) {
                self.fetch(objects, on_entry);
            }
            match variable.storage {
                Storage::Local => self.store(received, objects),
                Storage::Reference => {
                    self.flows.add(Node::Address(self.id, var), on_entry);
                    // A value that is passed by reference has a cell of its own.
                    let cell = BitSet::from_iter(self.points_to.index_of(Object::Argument(self.id, var)));
                    self.store(received, &cell);
                    self.store(Node::Written(self.id, var), &cell);
                }
                Storage::Area { .. } if runs_later => self.fetch(objects, on_entry),
                Storage::Area { .. } => {}
            }
        }
    }

    /// A merge may be any of its arguments, and a χ may be the version before it.
    fn add_versions(&mut self) {
        for version in self.hssa.versions() {
            for &source in self.hssa.sources(version) {
                self.flows.add(self.version(source), self.version(version));
            }
        }
    }

    fn add_sinks(&mut self, stmt: StmtId) {
        for (sink, operands) in &sinks(self.routine, &self.routine[stmt].instr).into_iter().chunk_by(|&(sink, _)| sink)
        {
            let link = Link::Sink(self.site(stmt), sink);
            self.flows.sinks.push(link);
            for (_, var) in operands {
                self.read(stmt, self.aliases.place(var), link);
            }
        }
    }

    fn add_results(&mut self, at_exit: &[Version]) {
        let last: FxHashMap<Place, Version> = at_exit.iter().map(|&merge| (self.hssa.place(merge), merge)).collect();
        for &var in &self.routine.results {
            self.flows.sinks.push(Link::Result(self.id, var));
            if let Some(&version) = last.get(&self.aliases.place(var)) {
                self.flows.add(self.version(version), Link::Result(self.id, var));
            }
        }
    }

    fn add_stmt(&mut self, stmt: StmtId) {
        let (instr, link) = (&self.routine[stmt].instr, Link::Computed(self.site(stmt)));
        match *instr {
            Instr::Assign { dest, value } => {
                self.read_operands(stmt, link);
                match value {
                    Expr::Deref(base) | Expr::Index(base, _) => self.load(stmt, base, link),
                    Expr::Unary(UnaryOp::Length, array) => {
                        for object in self.bases.objects(array).iter() {
                            self.flows.add(Node::Length(object), link);
                        }
                    }
                    _ => {}
                }
                self.define(stmt, Operand::Addr(dest), link);
            }
            Instr::Phi(ref phi) => {
                self.read_phi(stmt, phi, link);
                self.define(stmt, Operand::Addr(phi.dest), link);
            }
            // A tainted subscript taints the array too, since it decides which element changes.
            Instr::Store { base, .. } => {
                self.read_operands(stmt, link);
                self.define(stmt, base, link);
            }
            Instr::Input { dest: Some(dest), wanted, .. } if wanted != Wanted::Attempt => {
                self.flows.sources.push(link);
                self.define(stmt, Operand::Addr(dest), link);
            }
            Instr::Alloc { .. } => {
                self.read_operands(stmt, link);
                if let Some(heap) = self.points_to.index_of(Object::Heap(self.id, self.routine[stmt].span)) {
                    self.flows.add(link, Node::Length(heap));
                }
            }
            Instr::Return(Some(_)) => {
                self.read_operands(stmt, link);
                self.flows.add(link, Node::Result(self.id));
            }
            Instr::Call(ref call) if self.points_to.is_external(call.callee) => self.add_unknown_call(stmt, call),
            Instr::Call(ref call) => {
                self.add_arguments(stmt, call);
                self.add_side_effects(stmt, call);
                self.add_result(stmt, call);
            }
            _ => {}
        }
    }

    /// A routine outside the file may read input, and put it wherever it can reach.
    fn add_unknown_call(&mut self, stmt: StmtId, call: &Call) {
        let link = Link::Computed(self.site(stmt));
        self.flows.sources.push(link);
        self.flows.add(link, Link::Stored(UNKNOWN));
        for version in self.hssa.writes(stmt) {
            self.flows.add(link, self.version(version));
        }
        for address in call.args.iter().map(|arg| arg.value).chain(call.dest.map(Operand::Addr)) {
            self.write(link, address);
        }
    }

    fn add_arguments(&mut self, stmt: StmtId, call: &Call) {
        let (callee, site) = (&self.program[call.callee], self.site(stmt));
        for (position, (arg, &param)) in call.args.iter().zip(&callee.params).enumerate() {
            let passed = Link::Passed(site, position);
            self.flows.add(passed, Node::Received(call.callee, param));
            if callee[param].storage != Storage::Reference || !arg.value.ty(self.routine).is_address() {
                self.read_operand(stmt, arg.value, passed);
                continue;
            }
            self.load(stmt, arg.value, passed);

            let located = Link::Located(site, position);
            self.read_operand(stmt, arg.value, located);
            self.flows.add(located, Node::Address(call.callee, param));

            if self.modref.of(call.callee).modifies.params.contains(param.index()) {
                let left = Link::Left(site, position);
                self.flows.add(Node::Written(call.callee, param), left);
                self.write(left, arg.value);
                self.change(stmt, arg.value, left);
            }
        }
    }

    /// What the callee may write in COMMON, or through pointers.
    fn add_side_effects(&mut self, stmt: StmtId, call: &Call) {
        let written = self.points_to.touched(&self.modref.of(call.callee).modifies.objects);
        for (chi, place) in self.chis(stmt) {
            let objects = self.objects_of(place);
            match PointsTo::is_unknown(&written) {
                true => self.fetch(objects, self.version(chi)),
                false => self.fetch(&objects.common(&written).collect(), self.version(chi)),
            }
        }
    }

    fn add_result(&mut self, stmt: StmtId, call: &Call) {
        let Some(dest) = call.dest else { return };
        let link = Link::Returned(self.site(stmt));
        self.flows.add(Node::Result(call.callee), link);
        self.flows.add(link, self.version(self.hssa.defined_by(stmt)));
        self.write(link, Operand::Addr(dest));
        self.change(stmt, Operand::Addr(dest), link);
    }

    fn read_operands(&mut self, stmt: StmtId, link: Link) {
        self.routine[stmt].instr.each_operand(|operand| self.read_operand(stmt, operand, link));
    }

    fn read_operand(&mut self, stmt: StmtId, operand: Operand, link: Link) {
        match operand {
            Operand::Var(var) => self.read(stmt, self.aliases.place(var), link),
            _ => self.read_address(operand, link),
        }
    }

    /// Of all variables, only a parameter passed by reference has an address that input could decide.
    fn read_address(&mut self, operand: Operand, link: Link) {
        if let Operand::Addr(var) = operand
            && self.routine[var].storage == Storage::Reference
        {
            self.flows.add(Node::Address(self.id, var), link);
        }
    }

    /// From each argument whose way in can be taken.
    fn read_phi(&mut self, stmt: StmtId, phi: &Phi, link: Link) {
        for (nth, &(way, arg)) in phi.args.iter().enumerate() {
            if self.cfg.is_reachable(self.cfg.source(self.cfg.block_of(stmt), way)) {
                match self.hssa.phi_arg(stmt, nth, arg) {
                    Some(version) => self.flows.add(self.version(version), link),
                    None => self.read_address(arg, link),
                }
            }
        }
    }

    /// From the version of a place that a statement reads. A call has none of what its callee never reads.
    fn read(&mut self, stmt: StmtId, place: Place, link: Link) {
        if let Some(&version) = self.hssa.reads(stmt).iter().find(|&&version| self.hssa.place(version) == place) {
            self.flows.add(self.version(version), link);
        }
    }

    /// From what an address leads to.
    fn load(&mut self, stmt: StmtId, address: Operand, link: Link) {
        match self.bases.target(address) {
            Target::Variable(var) => self.read(stmt, self.aliases.place(var), link),
            Target::Objects(objects) => self.fetch(objects, link.into()),
        }
    }

    /// To all that a statement other than a call may write.
    fn define(&mut self, stmt: StmtId, address: Operand, link: Link) {
        for version in self.hssa.writes(stmt) {
            self.flows.add(link, self.version(version));
        }
        self.write(link, address);
    }

    /// To those of a call's χs whose places may share storage with what an address leads to.
    fn change(&mut self, stmt: StmtId, address: Operand, link: Link) {
        for (chi, place) in self.chis(stmt) {
            let may_share = match self.bases.target(address) {
                _ if self.aliases.is_pool(place) => true,
                Target::Variable(var) => self.aliases.may_alias(self.aliases.place(var), place),
                Target::Objects(objects) => {
                    PointsTo::is_unknown(objects) || self.points_to.touched(objects).intersects(self.objects_of(place))
                }
            };
            if may_share {
                self.flows.add(link, self.version(chi));
            }
        }
    }

    /// To where callers and pointers may find what is written at an address.
    fn write(&mut self, link: Link, address: Operand) {
        self.read_address(address, link);
        match self.bases.target(address) {
            Target::Variable(var) if self.routine[var].storage == Storage::Reference => {
                self.flows.add(link, Node::Written(self.id, var));
            }
            _ => self.store(link, self.bases.objects(address)),
        }
    }

    fn store(&mut self, from: impl Into<Node> + Copy, objects: &BitSet) {
        for object in self.points_to.touched(objects).iter() {
            self.flows.add(from, Link::Stored(object));
        }
    }

    fn fetch(&mut self, objects: &BitSet, to: Node) {
        for object in objects.iter() {
            self.flows.add(Link::Stored(object), to);
        }
    }

    fn chis(&self, stmt: StmtId) -> Vec<(Version, Place)> {
        let chis = self.hssa.writes(stmt).filter(|&version| matches!(self.hssa.def(version), Def::Chi(..)));
        chis.map(|chi| (chi, self.hssa.place(chi))).collect()
    }

    fn version(&self, version: Version) -> Node {
        Node::Version(self.id, version)
    }

    fn on_entry(&self, place: Place) -> Node {
        self.version(Version::new(place.index()))
    }

    fn site(&self, stmt: StmtId) -> Site {
        Site { routine: self.id, stmt }
    }

    fn objects_of(&self, place: Place) -> &'a BitSet {
        self.points_to.targets(self.id, self.aliases.address(place))
    }
}

impl From<Link> for Node {
    fn from(link: Link) -> Node {
        Node::Link(link)
    }
}
