package io.filbert.e2e.cluster;

import static io.filbert.e2e.backup.Backups.at;
import static io.filbert.e2e.backup.Backups.backUp;
import static io.filbert.e2e.backup.Backups.filbert;
import static io.filbert.e2e.backup.Backups.fill;
import static io.filbert.e2e.backup.Backups.has;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.NetworkSettings;
import io.filbert.client.internal.net.Observer;
import io.filbert.e2e.backup.OrderedWriters;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Certificates;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.persistence.OneOfEach;
import io.filbert.protocol.HostPort;
import io.filbert.protocol.MessageType;
import io.filbert.server.backup.format.BackupException;
import io.filbert.server.backup.format.Order;
import io.filbert.server.backup.format.Selection;
import io.filbert.wire.Encoder;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backups of clusters that are written to, grow and fail, and of members with a disk tier, persistence or security. */
@EndToEnd
@Tag("all")
final class ClusterBackupIT {
    private static final int CUTS = 3;

    @Test
    void eachCutIsConsistentUnderWritersAndThroughAJoinAndAKill(@TempDir Path directory) {
        List<Path> files = new ArrayList<>();
        List<int[]> written = new ArrayList<>();
        try (Cluster cluster = Cluster.of(3, "");
                MemberProcess target = MemberSpec.filbert().launch()) {
            cluster.start(0);
            cluster.start(1);
            cluster.awaitSafe(0, 1);
            Client client = cluster.smartClient(1);
            var ballast = fill(client, "ballast", 8000, 1000);
            try (OrderedWriters writers = new OrderedWriters(client)) {
                for (int cut = 0; cut < CUTS; cut++) {
                    files.add(directory.resolve("cut-" + cut));
                    written.add(writers.counts());
                    if (cut != 1) {
                        assertThat(filbert(cluster.member(cut % 2), "backup", files.get(cut)))
                                .startsWith("0 ");
                        continue;
                    }
                    // The cut is asked for while partitions move that have been walked already.
                    List<String> notes = backUp(cluster.member(0), files.get(cut), at(1, () -> {
                        cluster.launch(2);
                        Cluster.eventually().until(() -> cluster.metric(2, "filbert_cluster_owned_partitions") > 0);
                    }));
                    assertThat(notes).singleElement().asString().contains("read again");
                }
                cluster.awaitSafe(0, 1, 2);
            }
            files.add(directory.resolve("after a kill"));
            assertThat(backUp(
                            cluster.member(0),
                            files.get(CUTS),
                            at(0.6, () -> cluster.member(2).kill())))
                    .singleElement()
                    .asString()
                    .contains("a member failed");

            // The command goes on through the other member, which has to find out by itself that the first attempt is
            // over.
            cluster.awaitSafe(0, 1);
            files.add(directory.resolve("after a lost connection"));
            backUp(
                    cluster.member(0),
                    files.get(CUTS + 1),
                    at(0.5, () -> cluster.member(0).kill()));
            assertThat(cluster.member(1).log()).contains("A backup has ended, as its command has not read for");

            client.close();
            Path lost = directory.resolve("lost");
            assertThatThrownBy(() -> backUp(
                            cluster.member(1),
                            lost,
                            at(0.5, () -> cluster.member(1).kill())))
                    .isInstanceOf(BackupException.class)
                    .hasMessageContaining(cluster.member(1).address());
            assertThat(directory.toFile().list()).noneMatch(name -> name.startsWith("lost"));

            try (Client restored = Client.smart(target.awaitReady())) {
                for (int i = 0; i < files.size(); i++) {
                    assertThat(filbert(target, "restore", files.get(i), "--replace"))
                            .startsWith("0 ")
                            .doesNotContain("The backup has");
                    OrderedWriters.check(restored, written.get(Math.min(i, CUTS - 1)));
                    assertThat(has(restored, "ballast", ballast)).isTrue();
                }
            }
        }
    }

    @Test
    void aDiskTierIsSavedAndARestoreIsReplicatedAndPersisted(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("grid.backup");
        Map<Integer, ByteBuffer> ballast;
        Path tier = directory.resolve("tier");
        assertThat(tier.toFile().mkdir()).isTrue();
        try (Cluster cluster = Cluster.persistent(2, directory, "")) {
            cluster.launch(0);
            try (MemberProcess source = MemberSpec.filbert()
                            .settings("native-memory: {capacity: 16 MB, disk-tier: {directory: '" + tier
                                    + "', capacity: 128 MB}}")
                            .start();
                    Client client = Client.smart(source)) {
                OneOfEach.fill(client);
                ballast = fill(client, "ballast", 6000, 4000);
                client.map("large").set(1, Bytes.random(1, 3 * Bytes.MIB));
                assertThat(Tiers.metric(source, "filbert_disk_entries")).isGreaterThan(1000);
                assertThat(filbert(source, "backup", file)).startsWith("0 ");

                damage(tier.resolve("filbert-tier.data"));
                assertThat(filbert(source, "backup", file, "--overwrite"))
                        .startsWith("2 ")
                        .contains("cannot be read from the disk tier");
                assertThat(filbert(source, "restore", file, "--replace")).startsWith("0 ");
                assertThat(has(client, "ballast", ballast)).isTrue();
            }
            cluster.start(1);
            cluster.awaitSafe(0, 1);
            assertThat(filbert(cluster.member(0), "restore", file)).startsWith("0 ");

            cluster.endAll("KILL");
            cluster.start(0, 1);
            cluster.awaitSafe(0, 1);
            Path again = directory.resolve("again.backup");
            assertThat(filbert(cluster.member(1), "backup", again)).contains("Saved 6,016 entries");
            cluster.member(0).kill();
            Client client = cluster.smartClient(1);
            OneOfEach.checkRestored(client);
            assertThat(has(client, "ballast", ballast)).isTrue();
            assertThat(Arrays.equals(client.<Integer, byte[]>map("large").get(1), Bytes.random(1, 3 * Bytes.MIB)))
                    .isTrue();
        }
    }

    @Test
    void aBackupLetsGoOfItsMembersWhileAnotherHasTheRest(@TempDir Path directory) {
        Path file = directory.resolve("grid.backup");
        try (Cluster cluster = Cluster.of(2, "")) {
            cluster.start(0);
            cluster.start(1);
            cluster.awaitSafe(0, 1);
            Client client = cluster.smartClient(0);
            var ballast = fill(client, "ballast", 500, 100);
            Duration wait = Duration.ofSeconds(30);
            List<HostPort> address = List.of(HostPort.parse(cluster.member(1).address()));
            Invoker rival = Invoker.connect(
                    new NetworkSettings(
                            address, cluster.member(1).clusterName(), null, null, true, true, wait, wait, wait, 1),
                    Observer.NONE);
            try {
                // A backup's first read goes to another member than the one that it is connected to.
                Call read = new Call(MessageType.BACKUP_READ);
                read.request
                        .putInt(0)
                        .bytes(Encoder.encode(Order.class, new Order.Read(new Selection(List.of()), false, List.of())));
                rival.call(read);

                assertThat(backUp(cluster.member(0), file, fraction -> {
                            if (cluster.member(1).log().contains("A backup has ended;")) {
                                rival.close();
                            }
                        }))
                        .isEmpty();
            } finally {
                rival.close();
            }
            assertThat(cluster.member(0).log()).doesNotContain("has not read for");
            assertThat(filbert(cluster.member(0), "restore", file, "--replace")).startsWith("0 ");
            assertThat(has(client, "ballast", ballast)).isTrue();
        }
    }

    @Test
    void bothNeedTlsAndTheAllPermission(@TempDir Path directory) throws Exception {
        Certificates authority = Certificates.create().issue("member");
        Path file = directory.resolve("grid.backup");
        Path password = Files.writeString(directory.resolve("password"), "secret");
        try (MemberProcess member = MemberSpec.filbert()
                .network("ssl: {enabled: true, properties: {keyFile: %s, keyCertChainFile: %s}}"
                        .formatted(authority.file("member.key"), authority.file("member.crt")))
                .settings("""
                        security:
                          enabled: true
                          realms:
                            - name: apps
                              authentication:
                                simple:
                                  users:
                                    - {username: admin, password: secret, roles: [admin]}
                                    - {username: limited, password: secret, roles: [admin, limited]}
                                    - {username: shop, password: secret, roles: [shop]}
                            - {name: members, identity: {username-password: {username: member, password: member-secret}}}
                          client-authentication: {realm: apps}
                          member-authentication: {realm: members}
                          client-permissions:
                            all: {principal: admin}
                            map:
                              - {principal: shop, actions: all}
                              - {name: payroll, principal: limited, actions: read, deny: true}
                        """)
                .start()) {
            Function<String, String[]> as = user -> new String[] {
                "--ca", authority.file("ca.crt"), "--user", user, "--password-file", password.toString()
            };
            Path sample = Checkout.root().resolve("server/src/test/resources/backup/format-1.backup");

            assertThat(filbert(member, "backup", file)).startsWith("2 ");
            assertThat(filbert(member, "backup", file, as.apply("shop")))
                    .isEqualTo("2 The user 'shop' lacks the permission 'all'");
            assertThat(filbert(member, "backup", file, as.apply("limited")))
                    .contains("'all' without a rule that denies");
            assertThat(filbert(member, "restore", sample, as.apply("shop"))).endsWith("lacks the permission 'all'");
            assertThat(directory.toFile().list()).containsExactly("password");

            assertThat(filbert(member, "restore", sample, as.apply("admin"))).contains("Restored 15 entries");
            assertThat(filbert(member, "backup", file, as.apply("admin"))).contains("Saved 15 entries");
        }
    }

    private static void damage(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            for (long at = 100; at < file.length(); at += Bytes.MIB) {
                file.seek(at);
                file.writeLong(-1);
            }
            file.getFD().sync();
        }
    }
}
