package io.filbert.bench.member;

import com.hazelcast.config.IndexType;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.query.Predicate;
import io.filbert.bench.member.Orders.Format;
import io.filbert.bench.member.Orders.Question;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.rig.Clients;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Scans and indexed lookups on one member of each product, asked one at a time by the official client. */
public final class QuerySuite extends Suite {
    private static final int COMPARED_ANSWERS = 2;

    private record Member(Server server, HazelcastInstance client) {
        @Override
        public String toString() {
            return server.name();
        }

        IMap<Integer, Object> map() {
            return client.getMap("orders");
        }
    }

    private final Orders orders;

    private final List<Member> members = new ArrayList<>();

    public QuerySuite(Rig rig) {
        super(rig);
        int entries = options.choose(options.entries, 1_000_000, Orders.STEP);
        orders = new Orders(Math.max(1, entries / Orders.STEP) * Orders.STEP);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        report.paragraph("%,d entries; %d rounds of %d s.", orders.count(), options.rounds(3), options.seconds(1));
        try {
            for (Product product : rig.products(Product.FILBERT, Product.HAZELCAST)) {
                Server server = launch(product).start();
                members.add(new Member(server, Clients.connect(server.port())));
            }
            for (Format format : Format.values()) {
                measure(format);
            }
        } finally {
            members.forEach(member -> member.client.shutdown());
        }
    }

    private Launch launch(Product product) {
        Launch launch = new Launch(rig, product).hazelcastHeapMib(512 + orders.count() * 4096L / 1_000_000);
        // Without this, Hazelcast scans on one thread.
        return product == Product.HAZELCAST
                ? launch.jvmFlag("-Dhazelcast.query.predicate.parallel.evaluation=true")
                : launch;
    }

    private void measure(Format format) throws IOException, InterruptedException {
        Report.progress("query: storing %,d %s entries", orders.count(), format);
        for (int first = 0; first < orders.count(); first += Orders.STEP) {
            Map<Integer, Object> batch = IntStream.range(first, first + Orders.STEP)
                    .boxed()
                    .collect(Collectors.toMap(id -> id, id -> orders.value(format, id)));
            members.forEach(member -> member.map().putAll(batch));
        }
        measure(format, Question.SCAN);
        for (Member member : members) {
            long startNanos = System.nanoTime();
            member.map().addIndex(IndexType.HASH, "customer");
            member.map().addIndex(IndexType.SORTED, "cents");
            Report.progress(
                    "query: %s built both indexes in %.1f s", member.server.product(), Rig.secondsSince(startNanos));
        }
        measure(format, Question.HASH);
        measure(format, Question.RANGE);
        members.forEach(member -> member.map().destroy());
    }

    private void measure(Format format, Question question) throws IOException, InterruptedException {
        Report.progress("query: %s", question.label);
        compareAnswers(question);
        for (Member member : members) {
            ask(member, question, -1, options.scale(5, 0));
        }
        Results<Member> cpuMicros = new Results<>();
        Results<Member> micros = inTurns(options.rounds(3), members, member -> {
            double cpuSeconds = member.server.process().cpuSeconds();
            long startNanos = System.nanoTime();
            // The members get the same questions in each round.
            int asked = ask(member, question, cpuMicros.of(member).size(), options.seconds(1));
            double seconds = Rig.secondsSince(startNanos);
            cpuMicros.of(member).add(1e6 * (member.server.process().cpuSeconds() - cpuSeconds) / asked);
            return 1e6 * seconds / asked;
        });
        String title = Report.format("%s, %s with %d results", format, question.label, orders.matches(question));
        Report.Table table = report.table(title, "Time, us", "Filbert's speed-up", "Member's CPU, us");
        members.forEach(each -> table.row(
                each,
                micros.of(each),
                micros.ratio(each, members.get(0)),
                cpuMicros.of(each).median()));
        table.print();
        if (members.size() == 2) {
            Object speedUp = micros.ratio(members.get(1), members.get(0));
            report.atLeast(title + ": Hazelcast's time over Filbert's", speedUp, question == Question.SCAN ? 3 : 1);
        }
    }

    private void compareAnswers(Question question) throws IOException {
        Random random = new Random(0);
        for (int i = 0; i < COMPARED_ANSWERS; i++) {
            Predicate<Integer, Object> predicate = orders.draw(question, random);
            if (members.stream()
                            .map(member -> Set.copyOf(member.map().entrySet(predicate)))
                            .distinct()
                            .count()
                    > 1) {
                throw new IOException("the members' answers differ for " + predicate);
            }
        }
    }

    /** Returns how many questions were answered, which is at least one. */
    private int ask(Member member, Question question, int seed, int seconds) throws IOException {
        Random random = new Random(seed);
        IMap<Integer, Object> map = member.map();
        long startNanos = System.nanoTime();
        int asked = 0;
        do {
            Predicate<Integer, Object> predicate = orders.draw(question, random);
            int found = map.values(predicate).size();
            if (found != orders.matches(question)) {
                throw new IOException(member.server.product() + " found " + found + " entries for " + predicate);
            }
            asked++;
        } while (Rig.secondsSince(startNanos) < seconds);
        return asked;
    }
}
