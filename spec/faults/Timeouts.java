import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Each request sets a one-hour timeout and cancels it. The executor keeps a cancelled task until it is due. */
public class Timeouts {
    public static void main(String[] args) {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1);
        timer.setRemoveOnCancelPolicy(args.length > 0);
        try {
            for (int i = 0; i < 300_000; i++) {
                ScheduledFuture<?> timeout = timer.schedule(() -> {}, 1, TimeUnit.HOURS); // culprit
                timeout.cancel(false);
            }
        } finally {
            timer.shutdownNow();
        }
    }
}
