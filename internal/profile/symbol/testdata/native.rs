mod shapes {
    #[inline(never)]
    pub fn area(side: usize) -> usize {
        side * side
    }
}

fn main() {
    std::process::exit(shapes::area(std::env::args().count()) as i32);
}
