import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Each request makes a thread pool. A pool's threads keep it alive until it is shut down. */
public class PoolPerRequest {
    static int handle(int request, boolean fixed) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        int answer = pool.submit(() -> request * 2).get(); // culprit
        if (fixed) pool.shutdown();
        return answer;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++) handle(i, args.length > 0);
    }
}
