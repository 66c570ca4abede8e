package io.filbert.embedded.junit;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.core.HazelcastInstance;
import io.filbert.client.FilbertClient;
import io.filbert.embedded.EmbeddedHazelcast;
import io.filbert.embedded.Filbert;
import io.filbert.embedded.FilbertCluster;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The members of one test or class, and the clients that it has asked for. */
final class TestMembers {
    private final FilbertCluster cluster;
    private final Map<Class<?>, Object> given = new HashMap<>();
    private final Deque<Runnable> closers = new ArrayDeque<>();

    TestMembers(FilbertTest test) {
        cluster = Filbert.builder().settings(test.settings()).startCluster(test.members());
        closers.push(cluster::close);
        given.put(FilbertCluster.class, cluster);
        given.put(Filbert.class, cluster.member(0));
    }

    synchronized Object get(Class<?> type) {
        return given.computeIfAbsent(
                type,
                absent -> type == FilbertClient.class ? connect() : Hazelcasts.connect(cluster.members(), closers));
    }

    synchronized void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    private FilbertClient connect() {
        FilbertClient client = cluster.connect();
        closers.push(client::close);
        return client;
    }

    /** It is loaded only for a test that has Hazelcast's jar. */
    private static final class Hazelcasts {
        private Hazelcasts() {}

        static Object connect(List<Filbert> members, Deque<Runnable> closers) {
            HazelcastInstance client = HazelcastClient.newHazelcastClient(EmbeddedHazelcast.clientConfig(members));
            closers.push(client::shutdown);
            return client;
        }
    }
}
