package workloads;

/** Interface calls from a site that sees four classes, and from one that sees a single class. */
public class InterfaceDispatch {
    interface Shape {
        int area();

        default int cost(int rate) { return area() * rate; }
    }

    interface Total {
        void add(int amount);
    }

    record Square(int side) implements Shape {
        public int area() { return side * side; }
    }

    record Rectangle(int width, int height) implements Shape {
        public int area() { return width * height; }
    }

    record Triangle(int base, int height) implements Shape {
        public int area() { return base * height / 2; }
    }

    record Hole(Shape shape) implements Shape {
        public int area() { return -shape.area(); }
        public int cost(int rate) { return rate; }
    }

    static class Sum implements Total {
        long value;

        public void add(int amount) { value += amount; }
    }

    static void survey(Shape[] shapes, int rate, Total total) {
        for (Shape shape : shapes) total.add(shape.area() + shape.cost(rate));
    }

    public static void main(String[] args) {
        Shape[] shapes = new Shape[1000];
        for (int i = 0; i < shapes.length; i++) {
            shapes[i] = new Shape[] {new Square(i), new Rectangle(i, 3), new Triangle(i, 5), new Hole(new Square(i))}[i * i / 7 % 4];
        }
        Sum sum = new Sum();
        for (int rate = 0; rate < 5000; rate++) survey(shapes, rate, sum);
        System.out.println(sum.value);
    }
}
