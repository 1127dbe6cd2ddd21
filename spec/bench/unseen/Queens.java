package unseen;

/** Backtracking over a board, and a table of edit distances. */
public class Queens {
    static int place(int row, boolean[] column, boolean[] rising, boolean[] falling) {
        int n = column.length, found = 0;
        if (row == n) return 1;
        for (int c = 0; c < n; c++) {
            if (column[c] || rising[row + c] || falling[row - c + n]) continue;
            column[c] = rising[row + c] = falling[row - c + n] = true;
            found += place(row + 1, column, rising, falling);
            column[c] = rising[row + c] = falling[row - c + n] = false;
        }
        return found;
    }

    static int editDistance(char[] a, char[] b) {
        int[] row = new int[b.length + 1];
        for (int j = 0; j <= b.length; j++) row[j] = j;
        for (int i = 1; i <= a.length; i++) {
            int diagonal = row[0]++;
            for (int j = 1; j <= b.length; j++) {
                int best = diagonal + (a[i - 1] == b[j - 1] ? 0 : 1);
                diagonal = row[j];
                if (diagonal + 1 < best) best = diagonal + 1;
                if (row[j - 1] + 1 < best) best = row[j - 1] + 1;
                row[j] = best;
            }
        }
        return row[b.length];
    }

    public static void main(String[] args) {
        System.out.println(place(0, new boolean[12], new boolean[24], new boolean[24]));
        System.out.println(editDistance("kitten ".repeat(600).toCharArray(), "sitting".repeat(600).toCharArray()));
    }
}
