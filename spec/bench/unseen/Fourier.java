package unseen;

/** A fast Fourier transform, there and back. */
public class Fourier {
    static void transform(double[] re, double[] im, int sign) {
        int n = re.length;
        for (int i = 1, j = 0; i < n; i++) {
            int bit = n >> 1;
            for (; (j & bit) != 0; bit >>= 1) j ^= bit;
            j ^= bit;
            if (i >= j) continue;
            double r = re[i], m = im[i];
            re[i] = re[j];
            im[i] = im[j];
            re[j] = r;
            im[j] = m;
        }
        for (int half = 1; half < n; half *= 2) {
            double stepRe = StrictMath.cos(Math.PI / half), stepIm = sign * StrictMath.sin(Math.PI / half);
            for (int start = 0; start < n; start += 2 * half) {
                double turnRe = 1, turnIm = 0;
                for (int a = start, b = start + half; a < start + half; a++, b++) {
                    double r = re[b] * turnRe - im[b] * turnIm, m = re[b] * turnIm + im[b] * turnRe;
                    re[b] = re[a] - r;
                    im[b] = im[a] - m;
                    re[a] += r;
                    im[a] += m;
                    double next = turnRe * stepRe - turnIm * stepIm;
                    turnIm = turnRe * stepIm + turnIm * stepRe;
                    turnRe = next;
                }
            }
        }
    }

    public static void main(String[] args) {
        double[] re = new double[4096], im = new double[4096];
        for (int i = 0; i < re.length; i++) re[i] = i % 17;
        for (int round = 0; round < 300; round++) {
            transform(re, im, 1);
            transform(re, im, -1);
            for (int i = 0; i < re.length; i++) {
                re[i] /= re.length;
                im[i] /= re.length;
            }
        }
        System.out.println(re[33]);
    }
}
