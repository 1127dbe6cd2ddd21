package workloads;

/** A small machine with a dense switch, and a scanner with a sparse one. */
public class Switches {
    enum Kind { SPACE, BRACKET, OPERATOR, OTHER }

    static int execute(byte[] program, int a) {
        int b = 1;
        for (byte instruction : program) {
            switch (instruction) {
                case 0 -> a += b;
                case 1 -> b ^= a;
                case 2 -> a = a << 3 | a >>> 29;
                case 3 -> b++;
                case 4 -> a -= 77;
                case 5 -> b = -b;
                default -> a *= 5;
            }
        }
        return a;
    }

    static int scan(char[] text) {
        int score = 0;
        for (char c : text) {
            Kind kind = switch (c) {
                case ' ', '\t', '\n' -> Kind.SPACE;
                case '(', ')', '[', ']', '{', '}' -> Kind.BRACKET;
                case '+', '-', '*', '=', '<' -> Kind.OPERATOR;
                default -> Kind.OTHER;
            };
            switch (kind) {
                case BRACKET -> score += 10;
                case OPERATOR -> score *= 3;
                case OTHER -> score++;
                case SPACE -> {}
            }
        }
        return score;
    }

    public static void main(String[] args) {
        byte[] program = new byte[2000];
        for (int i = 0; i < program.length; i++) program[i] = (byte) (i * i / 3 % 7);
        char[] text = "for (int i = 0; i < n; i++) {\n\tsum[i] = a * b - c;\n}\n".repeat(10).toCharArray();
        int answer = 0;
        for (int round = 0; round < 22_000; round++) answer = execute(program, answer) + scan(text);
        System.out.println(answer);
    }
}
