package io.filbert.server.inquiry;

import static java.util.Objects.requireNonNullElse;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.failure.Fatal;
import io.filbert.protocol.HostPort;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.SecurityConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.Worker;
import io.filbert.server.engine.call.Membership;
import io.filbert.server.http.Health;
import io.filbert.server.http.HttpInquiry;
import io.filbert.server.http.JsonObject;
import io.filbert.server.http.Viewer;
import io.filbert.server.thread.Daemons;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a question to every member, and answers those of the others. A member is reached through a partition that it owns.
 * The work is done on a thread that exists only while there is some.
 *
 * <pre>
 * PARTITION_INQUIRY: | a Question |     answered with the bare bytes of an Answer
 * </pre>
 */
public final class Inquiries implements Structure, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Inquiries.class);

    /** How long a member has for its answer, after the time for which it watches. */
    private static final long PATIENCE_MILLIS = 4000;

    private static final long RETRY_MILLIS = 50;
    private static final long IDLE_SECONDS = 30;

    /** The questions, from all members together, that this one works on at a time. */
    private static final int MAX_OPEN = 32;

    private final Engine engine;
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, new Daemons("filbert-inquiry"), new ThreadPoolExecutor.DiscardPolicy());
    private final Semaphore open = new Semaphore(MAX_OPEN);
    private final Reload reload;
    private final List<Topic<?>> topics;

    public Inquiries(Engine engine, MemberConfig config, Supplier<Health> health) {
        this.engine = engine;
        thread.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        thread.allowCoreThreadTimeOut(true);
        thread.setRemoveOnCancelPolicy(true);
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        Team team = new Team(workers, thread);
        reload = new Reload(engine, config, team);
        topics = List.of(
                new TopKeys(engine, team, thread),
                new Clients(engine, team),
                new SlowCalls(engine, workers),
                new ObjectList(engine),
                new MayStop(engine, config, health),
                reload);
    }

    /** Names the workers, before the first question. */
    public void startOn(List<Worker> all) {
        workers.addAll(all);
    }

    /** Says how to read the member's users and permissions again. */
    public void reloadFrom(Supplier<SecurityConfig> file) {
        reload.readFrom(file);
    }

    /** By path. */
    public Map<String, HttpInquiry> routes() {
        return topics.stream()
                .collect(Collectors.toMap(
                        topic -> topic.route().path(),
                        topic -> new HttpInquiry(
                                topic.route().changes(), (parameters, viewer) -> ask(topic, parameters, viewer))));
    }

    @Override
    public List<Operation> operations() {
        return List.of(
                Operation.forMember(MessageType.PARTITION_INQUIRY, (worker, request, reply) -> serve(request, reply)));
    }

    /** It waits, since a scan must not outlive the store. */
    @Override
    public void close() {
        Daemons.awaitEnd(thread, Duration.ofSeconds(10));
    }

    static String addressOf(ClusterMember member) {
        return new HostPort(member.host(), member.port()).toString();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // An answer never fails.
    private void serve(Request request, Consumer<byte[]> reply) {
        answer(Decoder.decode(Question.class, request.message.nextSlice()))
                .thenAccept(answer -> reply.accept(Encoder.encode(Answer.class, answer)));
    }

    private <A> CompletableFuture<byte[]> ask(Topic<A> topic, Map<String, String> parameters, Viewer viewer) {
        Question question = Question.of(topic, parameters);
        if (!engine.membership().hasJoined()) {
            throw new IllegalStateException("This member has not joined a cluster yet.");
        }
        Membership.Snapshot now = engine.membership().current();
        Map<String, CompletableFuture<Answer>> asked = new LinkedHashMap<>();
        for (ClusterMember member : now.view().members()) {
            Errand errand = new Errand(member, question);
            asked.put(addressOf(member), errand.start(member.equals(now.self())));
        }
        return CompletableFuture.allOf(asked.values().toArray(CompletableFuture<?>[]::new))
                .thenApplyAsync(done -> report(topic, question, addressOf(now.self()), asked, viewer), thread);
    }

    private static <A> byte[] report(
            Topic<A> topic,
            Question question,
            String self,
            Map<String, CompletableFuture<Answer>> asked,
            Viewer viewer) {
        Topic.Round<A> round = new Topic.Round<>(question, self, new LinkedHashMap<>(), new LinkedHashMap<>());
        asked.forEach((address, done) -> {
            Answer answer = done.join();
            if (answer.refusal().isEmpty()) {
                round.answers().put(address, Decoder.decode(topic.answerType(), answer.body()));
            } else {
                round.unanswered().put(address, answer.refusal());
            }
        });
        return topic.report(round, viewer)
                .with(
                        "unanswered",
                        round.unanswered().entrySet().stream()
                                .map(each -> new JsonObject()
                                        .with("member", each.getKey())
                                        .with("reason", each.getValue()))
                                .toList())
                .toBytes();
    }

    /** This member's answer. The result does not fail. */
    private CompletableFuture<Answer> answer(Question question) {
        if (!engine.membership().hasJoined()) {
            return CompletableFuture.completedFuture(refusal(new UUID(0, 0), "it has not joined yet"));
        }
        UUID self = engine.membership().current().self().id();
        Optional<Topic<?>> topic = topics.stream()
                .filter(each -> each.route().path().equals(question.topic()))
                .findAny();
        if (topic.isEmpty() || !open.tryAcquire()) {
            return CompletableFuture.completedFuture(refusal(
                    self,
                    topic.isEmpty()
                            ? "its release does not know this question"
                            : "it has too many questions to answer"));
        }
        return CompletableFuture.completedFuture(question)
                .thenComposeAsync(asked -> encodedAnswer(topic.get(), asked), thread)
                .handle((body, failure) -> {
                    open.release();
                    if (failure == null) {
                        return new Answer(self, "", ByteBuffer.wrap(body));
                    }
                    if (failure.getCause() instanceof IllegalStateException refused) {
                        return refusal(self, String.valueOf(refused.getMessage()));
                    }
                    Fatal.stopIfFatal(requireNonNullElse(failure.getCause(), failure));
                    LOG.error("Cannot answer {}", question.topic(), failure);
                    return refusal(self, "it has failed; see its log");
                });
    }

    private <A> CompletableFuture<byte[]> encodedAnswer(Topic<A> topic, Question question) {
        return topic.answer(question).thenApplyAsync(answer -> Encoder.encode(topic.answerType(), answer), thread);
    }

    private static Answer refusal(UUID member, String reason) {
        return new Answer(member, reason, ByteBuffer.allocate(0));
    }

    /** Gets one member's answer, or the reason why there is none. A question that may have been lost is put again. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing in the stages throws.
    private final class Errand implements ShardAccess.OwnerCall {
        private final ClusterMember member;
        private final Question question;
        private final CompletableFuture<Answer> result = new CompletableFuture<>();

        /** Confined to the first worker. Each try takes another, since one may be on the move. */
        private int partition;

        Errand(ClusterMember member, Question question) {
            this.member = member;
            this.question = question;
        }

        CompletableFuture<Answer> start(boolean isSelf) {
            Future<?> deadline = thread.schedule(
                    () -> giveUp("it has not answered in time"),
                    question.millis() + PATIENCE_MILLIS,
                    TimeUnit.MILLISECONDS);
            result.thenRun(() -> deadline.cancel(false));
            if (isSelf) {
                answer(question).thenAccept(result::complete);
            } else {
                workers.get(0).execute(this::send);
            }
            return result;
        }

        @Override
        public void write(MessageWriter out) {
            out.beginRequest(MessageType.PARTITION_INQUIRY, 0, partition)
                    .bytes(Encoder.encode(Question.class, question));
        }

        @Override
        public void answered(ByteBuffer response) {
            ByteBuffer copy = ByteBuffer.allocate(response.remaining())
                    .put(response.duplicate())
                    .flip();
            thread.execute(() -> {
                Answer answer = Decoder.decode(Answer.class, copy);
                if (answer.member().equals(member.id())) {
                    result.complete(answer);
                } else {
                    again();
                }
            });
        }

        @Override
        public void ownedHere() {
            again();
        }

        @Override
        public void again() {
            workers.get(0).after(RETRY_MILLIS, this::send);
        }

        @Override
        public void refused(RequestException error) {
            thread.execute(() -> giveUp(String.valueOf(error.getMessage())));
        }

        private void send() {
            if (result.isDone()) {
                return;
            }
            List<ClusterMember> owners = engine.membership().current().view().owners();
            for (int i = 0; i < owners.size(); i++) {
                partition = (partition + 1) % owners.size();
                if (owners.get(partition).equals(member)) {
                    workers.get(0).wake();
                    workers.get(0).shards.askOwner(partition, this);
                    return;
                }
            }
            giveUp("it owns no partition, as while it joins or leaves");
        }

        private void giveUp(String reason) {
            result.complete(refusal(member.id(), reason));
        }
    }
}
