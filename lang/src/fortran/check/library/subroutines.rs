//! The intrinsic subroutines. The clock and the random numbers are variables of the program, so that every run of it
//! prints the same, however it is optimised.

use do10_ir::{Area, AreaKind, BinaryOp, Storage, Type, Value, VarId};

use super::Arguments;
use crate::Diagnostic;
use crate::fortran::check::Checker;
use crate::fortran::check::arguments::{Actual, What};
use crate::fortran::check::build::{int, truth};
use crate::fortran::syntax::Name;
use crate::fortran::typed::{Block, Expr, Kind};
use crate::fortran::{Result, outside};

/// A statement of the source is taken to last a microsecond.
const TICKS_IN_A_SECOND: i64 = 1_000_000;
pub(crate) const CLOCK: &str = "clock.ticks";
const RANDOM: &str = "random.state";
/// Knuth's linear congruential generator for 64 bits.
const MULTIPLIER: i64 = 6_364_136_223_846_793_005;
const INCREMENT: i64 = 1_442_695_040_888_963_407;
/// Park and Miller's generator, which is GNU's RAND. The state is kept less its first value, so that it starts at zero.
const RAND: &str = "rand.state";
const RAND_MULTIPLIER: i64 = 16_807;
const RAND_MODULUS: i64 = 2_147_483_647;
/// What a seed of zero stands for.
const RAND_SEED: i64 = 123_459_876;
/// How many integers gfortran's seed has.
const SEED_SIZE: i64 = 8;

type Builder = fn(&mut Checker, &Arguments) -> Result<()>;

#[rustfmt::skip]
static SUBROUTINES: &[(&str, &str, Builder)] = &[
    ("cpu_time", "time", |c, a| c.cpu_time(a)), ("second", "time", |c, a| c.cpu_time(a)),
    ("system_clock", "count count_rate count_max", |c, a| c.system_clock(a)),
    ("random_number", "harvest", |c, a| c.random_number(a)), ("random_seed", "size put get", |c, a| c.random_seed(a)),
    ("random_init", "repeatable image_distinct", |_, _| Ok(())), ("flush", "unit", |_, _| Ok(())),
    ("move_alloc", "from to", |c, a| c.move_alloc(a)), ("exit", "status", |c, a| c.exit(a)),
    ("mvbits", "from frompos len to topos", |c, a| c.move_bits(a)), ("srand", "seed", |c, a| c.srand(a)),
];

const LEFT_OUT: &str = "abort date_and_time execute_command_line get_command get_command_argument \
    get_environment_variable getarg itime sleep system";

pub(crate) fn is_subroutine(name: &str) -> bool {
    SUBROUTINES.iter().map(|known| known.0).chain(LEFT_OUT.split_whitespace()).any(|known| known == name)
}

impl Checker<'_, '_> {
    pub(crate) fn library_subroutine(&mut self, name: &Name, actuals: &[Actual]) -> Result<()> {
        match SUBROUTINES.iter().find(|known| known.0 == name.text) {
            Some(&(_, keywords, build)) => build(self, &Arguments::new(name, keywords, actuals)?),
            None => Err(outside(name.span, &format!("intrinsic subroutines such as `{name}`"))),
        }
    }

    /// An argument that the subroutine sets, if it is given.
    pub(super) fn output(
        &mut self,
        args: &Arguments,
        keyword: &str,
        is_right: fn(Type) -> bool,
    ) -> Result<Option<Expr>> {
        let Some(actual) = args.get(keyword) else { return Ok(None) };
        let value = self.value_of(actual)?;
        match value.place().filter(|_| !matches!(actual.what, What::Value(_)) && is_right(value.ty)) {
            Some(place) => self.note_assignment(place.var, None),
            None => {
                return Err(Diagnostic::error(
                    actual.span,
                    format!("this is no variable that `{}` can set", args.name),
                ));
            }
        }
        Ok(Some(value))
    }

    /// A variable that the whole program shares.
    fn state(&mut self, name: &'static str) -> VarId {
        if let Some(var) = self.scope.routine.lookup(name) {
            return var;
        }
        let areas = &mut self.file.program.areas;
        let area = *self.file.states.entry(name).or_insert_with(|| {
            areas.push(Area {
                name: name.into(),
                kind: AreaKind::Saved,
                bytes: Type::Integer8.size(),
                initial: Vec::new(),
            })
        });
        self.hidden(name.into(), Type::Integer8, Storage::Area { area, offset: 0 })
    }

    pub(super) fn seconds(&mut self, ty: Type) -> Expr {
        let clock = self.state(CLOCK);
        self.current(clock).cast(ty).with(BinaryOp::Div, int(TICKS_IN_A_SECOND).cast(ty))
    }

    pub(super) fn seconds_since(&mut self, args: &Arguments) -> Result<Expr> {
        let start = self.real(args, "x")?.cast(Type::Real);
        Ok(self.seconds(Type::Real).with(BinaryOp::Sub, start))
    }

    /// ETIME, which counts all the time as the user's and none as the system's.
    pub(super) fn elapsed(&mut self, args: &Arguments) -> Result<Expr> {
        let (times, now) = (self.reals(args, "values")?, self.seconds(Type::Real));
        if self.output(args, "values", Type::is_real)?.is_some() && times.rank() == 1 {
            self.store_element(&times.at(&[int(1)]), now.clone());
            self.store_element(&times.at(&[int(2)]), int(0));
        }
        Ok(now)
    }

    fn cpu_time(&mut self, args: &Arguments) -> Result<()> {
        args.required("time")?;
        if let Some(time) = self.output(args, "time", Type::is_real)? {
            let now = self.seconds(time.ty);
            self.store(&time, &now, None);
        }
        Ok(())
    }

    fn system_clock(&mut self, args: &Arguments) -> Result<()> {
        let (clock, largest) = (self.state(CLOCK), i64::from(i32::MAX));
        let count = self.current(clock).with(BinaryOp::BitAnd, int(largest));
        for (keyword, value) in [("count", count), ("count_rate", int(TICKS_IN_A_SECOND)), ("count_max", int(largest))]
        {
            if let Some(target) = self.output(args, keyword, |ty| ty.is_integer() || ty.is_real())? {
                self.store(&target, &value, None);
            }
        }
        Ok(())
    }

    /// If the program reads the clock, each routine, loop body and label adds the statements that follow it.
    pub(crate) fn keep_time(&mut self, block: &mut Block, is_counted: bool) {
        if !self.file.states.contains_key(CLOCK) {
            return;
        }
        let (clock, mut timed) = (self.state(CLOCK), Block::new());
        let mut statements = 0;
        for mut stmt in std::mem::take(block).into_iter().rev() {
            match &mut stmt.kind {
                Kind::Do(_, body) => self.keep_time(body, true),
                Kind::If(arms, otherwise) => {
                    for it in arms.iter_mut().map(|arm| &mut arm.block).chain([otherwise]) {
                        self.keep_time(it, false);
                    }
                }
                Kind::Select(_, cases) => cases.iter_mut().for_each(|case| self.keep_time(&mut case.block, false)),
                Kind::Label(_) => timed.extend(self.tick(clock, std::mem::take(&mut statements), stmt.span)),
                _ => {}
            }
            statements += 1;
            timed.push(stmt);
        }
        if is_counted {
            timed.extend(self.tick(clock, statements, timed.last().map_or(self.scope.unit.span, |first| first.span)));
        }
        block.extend(timed.into_iter().rev());
    }

    fn tick(&mut self, clock: VarId, statements: i64, span: do10_ir::Span) -> Block {
        self.scope.span = span;
        self.gathered(|this| {
            this.when(truth(statements > 0), |this| this.update(clock, BinaryOp::Add, int(statements)))
        })
        .0
    }

    /// The high bits of the state are its best, and as many of them are taken as the type holds exactly.
    fn random_number(&mut self, args: &Arguments) -> Result<()> {
        args.required("harvest")?;
        let Some(harvest) = self.output(args, "harvest", Type::is_real)? else { return Ok(()) };
        let (state, ty) = (self.state(RANDOM), harvest.ty);
        let bits = i64::from(if ty == Type::Real { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS });
        let wide = |n: i64| Expr::literal(Value::Int(n), Type::Integer8);
        self.for_each(&harvest.shape, |this, at| {
            this.set(state, this.current(state).times(wide(MULTIPLIER)).plus(wide(INCREMENT)));
            let high =
                this.current(state).with(BinaryOp::Shr, int(64 - bits)).with(BinaryOp::BitAnd, wide((1 << bits) - 1));
            this.store_element(&harvest.at(at), high.cast(ty).with(BinaryOp::Div, wide(1 << bits).cast(ty)));
        });
        Ok(())
    }

    /// A seed holds the state in its first two integers, low half first.
    fn random_seed(&mut self, args: &Arguments) -> Result<()> {
        let state = self.state(RANDOM);
        if let Some(size) = self.output(args, "size", Type::is_integer)? {
            self.store(&size, &int(SEED_SIZE), None);
        }
        let is_seed = |seed: &Expr| seed.rank() == 1 && seed.ty.is_integer();
        if args.get("put").is_some() {
            let seed = self.such(args, "put", "a list of integers", is_seed)?;
            let low = seed.at(&[int(1)]).with(BinaryOp::BitAnd, int(u32::MAX.into()));
            self.set(state, seed.at(&[int(2)]).with(BinaryOp::Shl, int(32)).with(BinaryOp::BitOr, low));
        }
        if self.output(args, "get", Type::is_integer)?.is_some() {
            let seed = self.such(args, "get", "a list of integers", is_seed)?;
            self.store(&seed, &int(0), None);
            for (nth, places) in [(1, 32), (2, 0)] {
                let half = self.current(state).with(BinaryOp::Shl, int(places)).with(BinaryOp::Shr, int(32));
                self.store_element(&seed.at(&[int(nth)]), half);
            }
        }
        Ok(())
    }

    fn srand(&mut self, args: &Arguments) -> Result<()> {
        let (seed, state) = (self.whole_number(args, "seed")?, self.state(RAND));
        let seed = self.chosen(seed.clone().with(BinaryOp::Eq, int(0)), int(RAND_SEED), seed);
        self.set(state, seed.plus(int(-1)));
        Ok(())
    }

    /// RAND or IRAND. A flag of 1 starts the sequence again, and any other but 0 is a seed.
    pub(super) fn rand(&mut self, args: &Arguments, ty: Type) -> Result<Expr> {
        let flag = args.get("flag").map_or(Ok(int(0)), |_| self.whole_number(args, "flag"))?;
        let state = self.state(RAND);
        Ok(self.computed(ty, |this| {
            this.when(flag.clone().with(BinaryOp::Ne, int(0)), |this| {
                let seed = this.chosen(flag.clone().with(BinaryOp::Eq, int(1)), int(RAND_SEED), flag);
                this.set(state, seed.plus(int(-1)));
            });
            let next =
                this.current(state).plus(int(1)).times(int(RAND_MULTIPLIER)).with(BinaryOp::Mod, int(RAND_MODULUS));
            this.set(state, next.plus(int(-1)));
            if ty.is_integer() {
                return this.started("s", this.current(state).plus(int(1)));
            }
            // The highest 22 of its 31 bits.
            let high = this.current(state).with(BinaryOp::Shr, int(9)).cast(ty);
            this.started("s", high.with(BinaryOp::Div, int(1 << 22).cast(ty)))
        }))
    }

    fn move_alloc(&mut self, args: &Arguments) -> Result<()> {
        let [from, to] = ["from", "to"].map(|keyword| match args.required(keyword)? {
            &Actual { what: What::Whole(var), .. } if self.scope.symbol_of(var).allocated.is_some() => Ok(var),
            other => Err(Diagnostic::error(other.span, "this is not an ALLOCATABLE array")),
        });
        self.move_allocation(from?, to?, args.name.span)
    }

    fn exit(&mut self, args: &Arguments) -> Result<()> {
        let status = args.get("status").map(|_| self.whole_number(args, "status")).transpose()?;
        self.stop_with(status, String::new());
        Ok(())
    }
}
