package io.filbert.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.CatalogRequest.AddBlock;
import io.filbert.catalog.CatalogRequest.AddSchema;
import io.filbert.catalog.CatalogRequest.Close;
import io.filbert.catalog.CatalogRequest.Define;
import io.filbert.catalog.CatalogRequest.Open;
import io.filbert.catalog.CatalogRequest.Remove;
import io.filbert.map.Maps;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Every update reaches a member's copy through the codec. */
class CatalogEditorTest {
    private static final ObjectName ORDERS = Maps.TYPE.named("orders");
    private static final Protection PAIR = new Protection("pair", 0, 2);

    private final Catalog member = new Catalog(file(1, Map.of()));
    private CatalogEditor editor;

    private static ObjectSettings backups(int count) {
        return new ObjectSettings(count, 0, null, ByteBuffer.wrap(new byte[] {7}), Durability.SYNCED);
    }

    private static MemberOffer file(int backupCount, Map<String, Protection> rules) {
        return new MemberOffer(
                new Configuration(Map.of(Maps.TYPE, backups(backupCount)), Map.of(), rules), Map.of(Maps.TYPE, 3));
    }

    private void startTerm(Map<String, MemberOffer> offers) {
        editor = new CatalogEditor(member.snapshot(), offers, List.of(), 0);
        replicate();
    }

    private CatalogAnswer execute(CatalogRequest request) {
        CatalogAnswer answer = editor.execute(sent(CatalogRequest.class, request));
        replicate();
        return answer;
    }

    private void replicate() {
        member.apply(sent(CatalogUpdate.class, editor.takeUpdate()));
    }

    private static <T> T sent(Class<T> type, T value) {
        return Decoder.decode(type, ByteBuffer.wrap(Encoder.encode(type, value)));
    }

    @Test
    void anObjectsOwnSettingsPassBlocksByAndEndWithIt() {
        ObjectSettings own = backups(3).as(new ObjectSettings.Own("orders", false));
        startTerm(Map.of("a", file(1, Map.of())));
        execute(new Define(ORDERS, own, true));
        assertThat(member.find(ORDERS)).isNull();

        execute(new Define(ORDERS, own, false));
        execute(new Define(ORDERS, backups(2).as(own.own()), false));
        execute(new AddBlock(Maps.TYPE.named("or*"), backups(0)));
        startTerm(Map.of("a", file(2, Map.of())));
        assertThat(member.settingsOf(ORDERS)).isEqualTo(own);
        assertThat(editor.mostBackups()).isEqualTo(3);

        CatalogEditor otherSide = new CatalogEditor(
                new Catalog(file(2, Map.of())).snapshot(), Map.of("b", file(2, Map.of())), List.of(), 0);
        otherSide.adoptObjects(member.snapshot(), true);
        assertThat(Catalog.of(otherSide.takeUpdate()).settingsOf(ORDERS)).isEqualTo(own);

        execute(new Remove(ORDERS, execute(new Close(ORDERS)).closeToken()));
        assertThat(member.settingsOf(ORDERS)).isEqualTo(backups(0));
    }

    @Test
    void anObjectThatWasDefinedByABlockFollowsTheBestOne() {
        ObjectName prefixed = Maps.TYPE.named("/prefix/orders");
        ObjectSettings.Own own = new ObjectSettings.Own("orders", true);
        startTerm(Map.of("a", file(1, Map.of())));
        execute(new AddBlock(Maps.TYPE.named("default"), backups(4)));
        assertThat(member.blockFor(ORDERS)).isNull();

        execute(new AddBlock(Maps.TYPE.named("or*"), backups(0)));
        execute(new Define(prefixed, member.blockFor(ORDERS).as(own), false));
        execute(new AddBlock(ORDERS, backups(2)));
        assertThat(member.settingsOf(prefixed)).isEqualTo(backups(2).as(own));
    }

    @Test
    void aFileComesIntoForceOnlyWhenAllAgree() {
        startTerm(Map.of("a", file(1, Map.of())));
        execute(new Open(ORDERS, true));
        long id = member.find(ORDERS).id();

        startTerm(Map.of("a", file(1, Map.of()), "b", file(2, Map.of())));
        assertThat(member.settingsOf(ORDERS)).isEqualTo(backups(1));
        assertThat(member.agreement().pending()).containsOnlyKeys("b");

        startTerm(Map.of("b", file(2, Map.of())));
        assertThat(member.agreement().pending()).isEmpty();
        assertThat(member.find(ORDERS).id()).isEqualTo(id);
        assertThat(member.find(ORDERS).backups().at(0, editor.backupsVersion())).isEqualTo(new Replication(1, 1, 2));
        assertThat(editor.mostBackups()).isEqualTo(2);
    }

    @Test
    void theFewestSynchronousBackupsAreThoseOfAMapThatExistsAndHasAny() {
        startTerm(Map.of("a", file(1, Map.of())));
        execute(new AddBlock(ORDERS, backups(2)));
        execute(new AddBlock(Maps.TYPE.named("cache"), backups(0)));
        execute(new Open(Maps.TYPE.named("cache"), true));
        assertThat(editor.fewestSyncBackups(0)).isOne();

        execute(new Open(ORDERS, true));
        assertThat(editor.fewestSyncBackups(0)).isEqualTo(2);

        execute(new Open(Maps.TYPE.named("other"), true));
        assertThat(editor.fewestSyncBackups(0)).isOne();
    }

    @Test
    void aWriteDuringADestructionKeepsTheObject() {
        startTerm(Map.of("a", file(1, Map.of())));
        assertThat(execute(new Open(ORDERS, true)).declared()).isTrue();
        assertThat(execute(new Open(ORDERS, true)).declared()).isFalse();

        long voided = execute(new Close(ORDERS)).closeToken();
        execute(new Open(ORDERS, false));
        long token = execute(new Close(ORDERS)).closeToken();
        execute(new Remove(ORDERS, voided));
        assertThat(member.find(ORDERS)).isNotNull();

        execute(new Remove(ORDERS, token));
        assertThat(member.entries()).isEmpty();
    }

    @Test
    void storedTypesShareALimitAndAnUnusedOneAsksForNoBackups() {
        ObjectType queue = new ObjectType("queue");
        Configuration file = new Configuration(
                Map.of(Maps.TYPE, backups(1), queue, backups(1)),
                Map.of(Maps.TYPE.named("default"), backups(0)),
                Map.of());
        startTerm(Map.of("a", new MemberOffer(file, Map.of(Maps.TYPE, 2, queue, 2))));
        execute(new Open(ORDERS, true));
        assertThat(editor.mostBackups()).isZero();

        execute(new Open(queue.named("jobs"), true));

        assertThat(editor.mostBackups()).isOne();
        assertThat(execute(new Open(queue.named("more"), true)).refusal()).contains("at most 2 maps and other objects");
    }

    @Test
    void theSmallestMemberLimitsEachTypeByItself() {
        MemberOffer large = file(1, Map.of());
        startTerm(Map.of("a", large, "b", new MemberOffer(large.configuration(), Map.of(Maps.TYPE, 1))));
        execute(new Open(ORDERS, true));

        assertThat(execute(new Open(Maps.TYPE.named("more"), true)).refusal()).contains("at most 1 maps");
        assertThat(execute(new Open(ORDERS, false)).refusal()).isNull();
        assertThat(execute(new Open(new ObjectType("topic").named("more"), true))
                        .refusal())
                .isNull();
    }

    @Test
    void aBlockThatWouldLeaveAMapWithoutSettingsChangesNothing() {
        startTerm(Map.of("a", file(1, Map.of())));
        execute(new Open(ORDERS, true));
        execute(new AddBlock(Maps.TYPE.named("or*"), backups(2)));

        assertThat(execute(new AddBlock(Maps.TYPE.named("*rs"), backups(3))).refusal())
                .contains("equally well");
        assertThat(execute(new AddBlock(Maps.TYPE.named("or*"), backups(3))).refusal())
                .contains("already");
        assertThat(member.settingsOf(ORDERS)).isEqualTo(backups(2));
        assertThat(member.settingsOf(Maps.TYPE.named("cars"))).isEqualTo(backups(1));
    }

    @Test
    void anAddedBlockFollowsItsRuleAndOutlivesIt() {
        startTerm(Map.of("a", file(1, Map.of("pair", PAIR))));
        execute(new AddBlock(ORDERS, new ObjectSettings(1, 0, PAIR, ByteBuffer.allocate(0), Durability.SYNCED)));
        execute(new AddSchema(ByteBuffer.wrap(new byte[] {1, 2})));
        Protection stricter = new Protection("pair", 3, 3);

        startTerm(Map.of("b", file(1, Map.of("pair", stricter))));
        startTerm(Map.of("c", file(1, Map.of())));

        assertThat(member.settingsOf(ORDERS).protection()).isEqualTo(stricter);
        assertThat(member.snapshot().schemas()).containsExactly(ByteBuffer.wrap(new byte[] {1, 2}));
    }

    @Test
    void attachmentsKeepTheirOrderAreBoundedAndEndWithTheirObject() {
        startTerm(Map.of("a", file(1, Map.of())));
        List<Attachment> all = IntStream.rangeClosed(0, Attachment.MAX_PER_OBJECT)
                .mapToObj(i -> new Attachment("id" + -i, ByteBuffer.wrap(new byte[] {(byte) i})))
                .toList();
        all.forEach(attachment -> execute(new CatalogRequest.Attach(ORDERS, attachment)));

        assertThat(execute(new CatalogRequest.Attach(ORDERS, all.get(0))).refusal())
                .isNull();
        assertThat(execute(new CatalogRequest.Attach(ORDERS, all.get(16))).refusal())
                .contains("at most 16");
        assertThat(execute(new CatalogRequest.Detach(ORDERS, "id0")).declared()).isTrue();
        assertThat(execute(new CatalogRequest.Detach(ORDERS, "id0")).declared()).isFalse();
        execute(new AddBlock(ORDERS, backups(2)));
        assertThat(member.find(ORDERS).attachments()).isEqualTo(all.subList(1, 16));

        execute(new CatalogRequest.Remove(
                ORDERS, execute(new CatalogRequest.Close(ORDERS)).closeToken()));
        execute(new Open(ORDERS, true));
        assertThat(member.find(ORDERS).attachments()).isEmpty();
    }
}
