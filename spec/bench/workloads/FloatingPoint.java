package workloads;

/** Bodies that attract each other, and a product of matrices. */
public class FloatingPoint {
    static class Body {
        double x, y, vx, vy, mass;
    }

    static void advance(Body[] bodies, double step) {
        for (Body body : bodies) {
            for (Body other : bodies) {
                double dx = other.x - body.x;
                double dy = other.y - body.y;
                double square = dx * dx + dy * dy + 0.01;
                double pull = step * other.mass / (square * Math.sqrt(square));
                body.vx += dx * pull;
                body.vy += dy * pull;
            }
        }
        for (Body body : bodies) {
            body.x += step * body.vx;
            body.y += step * body.vy;
        }
    }

    static float[][] squared(float[][] matrix) {
        int n = matrix.length;
        float[][] product = new float[n][n];
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++) sum += matrix[i][k] * matrix[k][j];
                product[i][j] = sum;
            }
        }
        return product;
    }

    public static void main(String[] args) {
        Body[] bodies = new Body[10];
        for (int i = 0; i < bodies.length; i++) {
            bodies[i] = new Body();
            bodies[i].x = i;
            bodies[i].y = i * i % 7;
            bodies[i].mass = 1 + i / 4.0;
        }
        for (int step = 0; step < 180_000; step++) advance(bodies, 0.001);
        float[][] matrix = new float[260][260];
        for (int i = 0; i < 260 * 260; i++) matrix[i / 260][i % 260] = i % 11 / 1300f;
        System.out.println(bodies[0].x);
        System.out.println(squared(squared(matrix))[5][7]);
    }
}
