package example;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import io.filbert.client.listener.EntryExpiredListener;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A tour of the client. Its arguments are the addresses of members; without any, it looks on this machine. */
public final class Capitals {
    /** A record needs no settings, and clients in other languages can read it. */
    record City(String name, int inhabitants) {}

    private Capitals() {}

    public static void main(String[] addresses) {
        try (FilbertClient client = FilbertClient.connect(addresses)) {
            IMap<String, City> capitals = client.getMap("example.capitals");

            CompletableFuture<String> expired = new CompletableFuture<>();
            capitals.addEntryListener(
                    (EntryExpiredListener<String, City>) event -> expired.complete(event.getKey()), false);

            capitals.set("France", new City("Paris", 2_100_000));
            capitals.set("Atlantis", new City("Poseidonia", 0), Duration.ofMillis(100));
            System.out.println(capitals.get("France"));

            capitals.lock("France");
            try {
                City paris = capitals.get("France");
                capitals.set("France", new City(paris.name(), paris.inhabitants() + 1));
            } finally {
                capitals.unlock("France");
            }

            System.out.println(expired.orTimeout(30, SECONDS).join() + " has expired");
            for (Map.Entry<String, City> entry : capitals) {
                System.out.println(entry);
            }
            capitals.destroy();
        }
    }
}
