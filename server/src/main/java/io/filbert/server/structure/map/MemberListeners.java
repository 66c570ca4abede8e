package io.filbert.server.structure.map;

import io.filbert.map.Maps;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.MemberListenerConfig;
import io.filbert.server.config.file.MapBlocks;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.call.Membership;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.engine.event.MemberFeed;
import io.filbert.server.security.RareWarning;
import io.filbert.server.usercode.Callbacks;
import io.filbert.server.usercode.SerialTasks;
import io.filbert.server.usercode.UserClasses;
import io.filbert.server.usercode.UserErrors;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs the {@code entry-listeners} of the maps that the catalog has. Each map has its own instances. Thread-safe. */
final class MemberListeners {

    private static final RareWarning FAILURES = new RareWarning(LoggerFactory.getLogger(MemberListeners.class));
    private static final int ALL_TYPES = EventTypes.ADDED
            | EventTypes.REMOVED
            | EventTypes.UPDATED
            | EventTypes.EVICTED
            | EventTypes.EXPIRED
            | EventTypes.EVICTED_ALL
            | EventTypes.CLEARED
            | EventTypes.MERGED
            | EventTypes.LOADED;

    private final Engine engine;
    private final MapCatalog catalog;
    private final UserClasses classes;
    private final Executor control;

    /** By map. Changed under this object's lock. */
    private final Map<String, Running> running = new ConcurrentHashMap<>();

    /** {@code heard} is set once every member sends its events here. */
    private record Running(List<MemberListenerConfig> configs, List<MemberFeed> feeds, AtomicBoolean heard) {}

    MemberListeners(Engine engine, MapCatalog catalog, UserClasses classes, Executor control) {
        this.engine = engine;
        this.catalog = catalog;
        this.classes = classes;
        this.control = control;
    }

    /** Brings a map's listeners in line with the catalog. May be called under a shard's lock. */
    synchronized void follow(String map) {
        List<MemberListenerConfig> wanted = engine.catalog().find(Maps.TYPE.named(map)) == null
                ? List.of()
                : catalog.blockOf(map).listeners();
        Running present = running.get(map);
        if (wanted.equals(present == null ? List.of() : present.configs)) {
            return;
        }
        if (present != null) {
            running.remove(map);
            present.feeds.forEach(MemberFeed::close);
        }
        if (!wanted.isEmpty()) {
            Running started = new Running(
                    wanted, wanted.stream().map(config -> start(map, config)).toList(), new AtomicBoolean());
            running.put(map, started);
            control.execute(() -> started.feeds.get(0).whenHeard(() -> started.heard.set(true)));
        }
    }

    /** Ends the listeners of the maps that have been destroyed. */
    boolean sweep() {
        running.keySet().stream()
                .filter(map -> engine.catalog().find(Maps.TYPE.named(map)) == null)
                .forEach(this::follow);
        return false;
    }

    /** Goes on once every member's listeners hear of the whole map, so that they miss none of its creator's writes. */
    void afterCreate(Call call, String map, Runnable then) {
        if (catalog.blockOf(map).listeners().stream().allMatch(MemberListenerConfig::local)) {
            then.run();
        } else {
            call.askAll(MessageType.PARTITION_AWAIT_LISTENERS, step -> step.string(map), reply -> {}, then);
        }
    }

    Operation step() {
        return Operation.inPartition(
                MessageType.PARTITION_AWAIT_LISTENERS, Operation.Access.NONE, Need.NOTHING, (request, out) -> {
                    Running present = running.get(request.nextName());
                    return present == null || present.heard.get() ? Outcome.APPLIED : Outcome.NOT_READY;
                });
    }

    private MemberFeed start(String map, MemberListenerConfig config) {
        Consumer<MemberFeed.Copy> consumer = new Consumer<>() {
            private @Nullable Consumer<Callbacks.Notice> listener;

            @Override
            public void accept(MemberFeed.Copy event) {
                try {
                    if (listener == null) {
                        listener = classes.callbacks("The class of " + config).newListener(config);
                    }
                    listener.accept(noticeOf(map, event));
                } catch (Throwable thrown) {
                    String problem = map + ": " + UserErrors.toError(thrown).getMessage();
                    FAILURES.warn("An entry listener has failed on map " + MapBlocks.quote(problem));
                }
            }
        };
        return new MemberFeed(
                engine.events(),
                Maps.TYPE.named(map),
                EventTypes.interest(ALL_TYPES, config.includeValue()),
                config.local(),
                new SerialTasks(classes.threads(true)),
                consumer);
    }

    /** A member that has left meanwhile has no address. */
    private Callbacks.Notice noticeOf(String map, MemberFeed.Copy event) {
        Membership.Snapshot now = engine.membership().current();
        Callbacks.Origin origin = now.view().members().stream()
                .filter(member -> member.id().equals(event.member()))
                .findAny()
                .map(member ->
                        new Callbacks.Origin(member.id(), member.host(), member.port(), member.equals(now.self())))
                .orElse(new Callbacks.Origin(event.member(), "0.0.0.0", 0, false));
        int entries = (int) Math.min(event.entries(), Integer.MAX_VALUE);
        return new Callbacks.Notice(map, event.type(), event.key(), event.value(), event.oldValue(), entries, origin);
    }
}
