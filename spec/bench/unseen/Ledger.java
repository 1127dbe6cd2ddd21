package unseen;

import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.LocalDate;
import java.util.Base64;

/** Compounds interest in decimal, and signs each day's line. */
public class Ledger {
    public static void main(String[] args) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        BigDecimal balance = new BigDecimal("1000.00"), rate = new BigDecimal("1.000137");
        for (LocalDate day = LocalDate.of(1950, 1, 1); day.getYear() < 2030; day = day.plusDays(1)) {
            balance = balance.multiply(rate, MathContext.DECIMAL128);
            digest.update((day + " " + balance.toPlainString()).getBytes(StandardCharsets.UTF_8));
        }
        System.out.println(Base64.getEncoder().encodeToString(digest.digest()));
    }
}
