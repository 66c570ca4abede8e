package io.filbert.lab;

import static org.awaitility.Awaitility.await;

import io.filbert.e2e.harness.MemberProcess;
import java.time.Duration;

/** One scrape of a member's own counters. */
record Metrics(String page) {
    static Metrics of(MemberProcess member) {
        // In the lab, the first scrape can outlast the HTTP time-out.
        return new Metrics(await().atMost(Duration.ofMinutes(2))
                .until(() -> member.http("/metrics"), reply -> reply.status() == 200)
                .body());
    }

    /** The sum over the series of that name which have the label's value. */
    double sum(String name, String label, Object value) {
        return page.lines()
                .filter(line -> line.startsWith(name + "{") && line.contains(label + "=\"" + value + "\""))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    double localShare() {
        double local = sum("filbert_memory_accesses_total", "locality", "local");
        return local / (local + sum("filbert_memory_accesses_total", "locality", "remote"));
    }
}
