package io.filbert.e2e.backup;

import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.protocol.HostPort;
import io.filbert.server.backup.format.Selection;
import io.filbert.server.backup.tool.Backup;
import io.filbert.server.backup.tool.Progress;
import io.filbert.server.cli.InProcess;
import io.filbert.server.importer.Endpoint;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.DoubleConsumer;

/** Runs the two commands against a test's members. */
public final class Backups {
    private Backups() {}

    /** Returns the exit status and all output. */
    public static String filbert(MemberProcess member, String command, Path file, String... options) {
        List<String> words = new ArrayList<>(List.of(
                command, file.toString(), "--address", member.address(), "--cluster-name", member.clusterName()));
        words.addAll(List.of(options));
        return InProcess.filbert(words);
    }

    /** Takes a backup that does something after each round, given how far it is. Returns its notes. */
    public static List<String> backUp(MemberProcess member, Path file, DoubleConsumer meanwhile) {
        List<String> notes = new ArrayList<>();
        Backup.take(endpoint(member), file, true, new Selection(List.of()), new Progress() {
            @Override
            public void update(String activity, double fraction, long bytes) {
                meanwhile.accept(fraction);
            }

            @Override
            public void note(String text) {
                notes.add(text);
            }
        });
        return notes;
    }

    /** Acts once, when the backup is so far. */
    public static DoubleConsumer at(double fraction, Runnable action) {
        AtomicBoolean done = new AtomicBoolean();
        return now -> {
            if (now >= fraction && !done.getAndSet(true)) {
                action.run();
            }
        };
    }

    /** Random values under the keys from 0, which give a backup several rounds to do. */
    public static Map<Integer, ByteBuffer> fill(Client client, String name, int count, int valueBytes) {
        Map<Integer, ByteBuffer> all = new HashMap<>();
        Map<Integer, byte[]> batch = new HashMap<>();
        for (int key = 0; key < count; key++) {
            batch.put(key, Bytes.random(key, valueBytes));
            all.put(key, ByteBuffer.wrap(batch.get(key)));
            if (batch.size() * valueBytes >= 2 * Bytes.MIB || key == count - 1) {
                client.map(name).putAll(batch);
                batch.clear();
            }
        }
        return all;
    }

    /** Whether a map has just what {@link #fill} has returned. */
    public static boolean has(Client client, String name, Map<Integer, ByteBuffer> expected) {
        Map<Integer, ByteBuffer> found = new HashMap<>();
        client.<Integer, byte[]>map(name)
                .forEach((Map.Entry<Integer, byte[]> entry) ->
                        found.put(entry.getKey(), ByteBuffer.wrap(entry.getValue())));
        return found.equals(expected);
    }

    public static long count(String log, String text) {
        return log.lines().filter(line -> line.contains(text)).count();
    }

    private static Endpoint endpoint(MemberProcess member) {
        return new Endpoint(List.of(HostPort.parse(member.address())), member.clusterName(), null, "", null, true);
    }
}
