package workloads;

import java.util.HashMap;
import java.util.Map;

/** Building, splitting, searching, hashing and encoding text. */
public class Strings {
    public static void main(String[] args) {
        Map<String, Integer> seen = new HashMap<>();
        long answer = 0;
        for (int i = 0; i < 40_000; i++) {
            String line = new StringBuilder("user-").append(i % 500).append(",GET,/shop/Items/").append(i * 31).append(",ok").toString();
            String[] fields = line.split(",");
            String key = fields[0] + ":" + fields[1].toLowerCase();
            seen.put(key, seen.getOrDefault(key, 0) + 1);
            answer += Integer.parseInt(fields[2].substring(fields[2].lastIndexOf('/') + 1)) + line.indexOf("Items");
            answer += line.replace("shop", "商店").getBytes(java.nio.charset.StandardCharsets.UTF_8).length;
            for (int at = 0; at < key.length(); at++) answer += key.charAt(at);
        }
        System.out.println(answer + seen.size());
    }
}
