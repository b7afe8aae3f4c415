//! How much faster gfortran's code is for nests that `-p nests` has rewritten, and how long choosing takes.

use crate::support::Folder;
use crate::{do10, heading};

const HEAD: &str = "subroutine kernel(n, a, b, c, x, y)
implicit double precision (a-h, o-z)
dimension a(n, n), b(n, n), c(n, n), x(n), y(n)";

/// Prints the seconds that the calls take, and then a sum of all that they can have changed.
const DRIVER: &str = "double precision, allocatable :: a(:, :), b(:, :), c(:, :), x(:), y(:)
read *, n, calls
allocate (a(n, n), b(n, n), c(n, n), x(n), y(n))
forall (i = 1:n, j = 1:n) a(i, j) = 1d0/(2 + mod(3*i + 5*j, 13)) + merge(3*n, 0, i == j)
b = 1/(a + 1); c = transpose(b)/2; x = b(:, 1); y = c(:, 2)
call cpu_time(start)
do i = 1, int(calls)
  call kernel(n, a, b, c, x, y)
end do
call cpu_time(finish)
print *, finish - start, sum(a), sum(b), sum(c), sum(x), sum(y)
end";

const FOUR_DEEP: &str = "real a(n, n, n), b(n, n, n), c(n, n)
do i = 1, n
  do j = 1, n
    do k = 1, n
      do l = 1, n
        a(i, j, k) = a(i, j, k) + b(i, j, l)*c(l, k)
      end do
    end do
  end do
end do";

pub fn nests(folder: &Folder) {
    folder.write("driver.f90", DRIVER);
    folder.tool("gfortran", &["-O1", "-c", "driver.f90"]);
    heading("Kernel | n | gfortran's best | After `nests` | Ratio");
    let mut ratios = Vec::new();
    for (head, body) in include_str!("kernels/nests.txt").split("=== ").filter_map(|kernel| kernel.split_once('\n')) {
        let [n, calls, name] = head.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{head}") };
        folder.write("old.f90", format!("{HEAD}\n{body}end\n"));
        folder.write("new.f90", folder.do10(&["opt", "old.f90", "-p", "nests", "--format", "f90"]).ok());
        let timed = |file, more: &[&str]| time(folder, file, more, &format!("{n} {calls}"));
        let [(plain, sums), (tiled, _), (ours, our_sums)] =
            [timed("old.f90", &[]), timed("old.f90", &["-floop-nest-optimize"]), timed("new.f90", &[])];
        assert_eq!(our_sums, sums, "{name}");
        let theirs = plain.min(tiled);
        println!("| {name} | {n} | {theirs:.0} ms | {ours:.0} ms | {:.1}x |", theirs / ours);
        ratios.push(theirs / ours);
    }
    println!("\nGeometric mean: {:.2}", (ratios.iter().map(|it| it.ln()).sum::<f64>() / ratios.len() as f64).exp());
    folder.write("deep.f90", FOUR_DEEP);
    println!("A nest of depth four, the whole command: {}", do10(folder, "opt deep.f90 -p nests --format f90"));
}

/// The least of three runs, in milliseconds, with the sums that it printed.
fn time(folder: &Folder, file: &str, more: &[&str], input: &str) -> (f64, String) {
    folder.gfortran(file, &[&["-O3", "-ffp-contract=off", "driver.o"], more].concat());
    let runs = (0..3).map(|_| {
        let printed = folder.run_compiled(input);
        let (seconds, sums) = printed.trim().split_once(' ').unwrap();
        (1000.0 * seconds.parse::<f64>().unwrap(), sums.trim().to_owned())
    });
    runs.min_by(|one, other| one.0.total_cmp(&other.0)).unwrap()
}
