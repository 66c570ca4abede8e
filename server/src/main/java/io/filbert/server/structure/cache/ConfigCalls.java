package io.filbert.server.structure.cache;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.cache.CacheStructure.need;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.AmbiguousNameException;
import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.object.NameKey;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.CacheConfig.Source;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.SideWork;
import io.filbert.server.usercode.CacheCode;
import io.filbert.server.usercode.UserClasses;
import io.filbert.server.usercode.UserErrors;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls that create and find caches, and that change or add configurations. */
final class ConfigCalls {
    private final MapServices services;
    private final Catalog catalog;
    private final Caches caches;

    ConfigCalls(MapServices services, Caches caches) {
        this.services = services;
        this.caches = caches;
        catalog = services.engine().catalog();
    }

    List<Operation> operations() {
        // Clients ask to create every cache that they find, so one that is there needs no permission.
        Need toCreate = (guard, request) -> {
            ObjectName name = ConfigMessages.peekName(request);
            if (caches.find(name.name()) == null) {
                guard.require(name, Action.CREATE);
            }
        };
        Need toFind = (guard, request) -> {
            ObjectName name = CacheStructure.TYPE.named(request.nextName());
            guard.require(name, Action.READ);
            if (caches.find(name.name()) == null && blockFor(request.nextName()) != null) {
                guard.require(name, Action.CREATE);
            }
        };
        return List.of(
                onConnection(MessageType.CACHE_CREATE_CONFIG, NONE, toCreate, this::create),
                onConnection(MessageType.CACHE_GET_CONFIG, NONE, toFind, this::find),
                onConnection(MessageType.CACHE_MANAGEMENT_CONFIG, NONE, Need.CONFIG, this::enable),
                onConnection(MessageType.DYNAMIC_CONFIG_ADD_CACHE_CONFIG, NONE, Need.CONFIG, this::addBlock),
                // A listener that a client registers later stays that client's own.
                Operation.acknowledged(MessageType.CACHE_LISTENER_REGISTRATION, need(Action.LISTEN)));
    }

    /** The first configuration of a name stays. The catalog is asked anyway, since its answer says that all members have it. */
    private void create(Session session, Request request) {
        ConfigMessages.Described given = ConfigMessages.readHolder(session, request);
        ObjectName name = objectName(given.prefix() + given.name());
        ObjectSettings settings = BlockCodec.encode(given.block()).as(new ObjectSettings.Own(given.name(), false));
        Call call = new Call(session, request);
        Runnable respond = () -> call.respond(MessageWriter::nullFrame);
        Runnable define =
                () -> call.askCatalog(new CatalogRequest.Define(name, settings, false), answer -> respond.run());
        if (!session.may(name, Action.CREATE)) {
            respond.run();
        } else if (caches.find(name.name()) != null) {
            define.run();
        } else {
            afterCheck(call, requireNonNull(given.block().cache()), define);
        }
    }

    /** A cache that a block describes comes into being here. */
    private void find(Session session, Request request) {
        ObjectName name = objectName(request.nextName());
        String ownName = request.nextName();
        Call call = new Call(session, request);
        ObjectSettings block =
                caches.find(name.name()) == null && name.name().endsWith(ownName) ? blockFor(ownName) : null;
        if (block == null) {
            describe(call, name.name());
        } else {
            call.askCatalog(
                    new CatalogRequest.Define(name, block.as(new ObjectSettings.Own(ownName, true)), false),
                    answer -> describe(call, name.name()));
        }
    }

    /** Its fixed part says whether it is about statistics or management, and whether to turn that on. */
    private void enable(Session session, Request request) {
        boolean isStatistics = request.message.fixedByte(0) != 0;
        boolean enabled = request.message.fixedByte(1) != 0;
        Cache cache = caches.find(request.nextName());
        Call call = new Call(session, request);
        if (cache == null) {
            call.respond();
            return;
        }
        BlockConfig block = isStatistics
                ? cache.block().withStatistics(enabled)
                : cache.block().withCache(cache.config().withManagement(enabled));
        ObjectSettings settings =
                BlockCodec.encode(block).as(cache.entry().settings().own());
        call.askCatalog(new CatalogRequest.Define(cache.entry().name(), settings, true), answer -> call.respond());
    }

    private void addBlock(Session session, Request request) {
        ConfigMessages.Described given = ConfigMessages.readBlock(session, request);
        CatalogRequest add =
                new CatalogRequest.AddBlock(CacheStructure.TYPE.named(given.name()), BlockCodec.encode(given.block()));
        Call call = new Call(session, request);
        afterCheck(call, requireNonNull(given.block().cache()), () -> call.askCatalog(add, answer -> call.respond()));
    }

    private void describe(Call call, String name) {
        Cache cache = caches.find(name);
        if (cache == null) {
            call.respond(MessageWriter::nullFrame);
            return;
        }
        Supplier<Map<Source, byte[]>> serialize =
                () -> cache.config().sources().distinct().collect(Collectors.toMap(source -> source, this::serialize));
        Consumer<Map<Source, byte[]>> respond =
                serialized -> call.respond(out -> ConfigMessages.writeHolder(cache, serialized, out));
        if (cache.config().sources().anyMatch(Source::namesClasses)) {
            withUserCode(call, serialize, respond);
        } else {
            respond.accept(serialize.get());
        }
    }

    private byte[] serialize(Source source) {
        if (source instanceof Source.Serialized given) {
            return given.bytes();
        }
        return source instanceof Source.Timed timed
                ? StandardPolicies.serialize(timed)
                : codeFor(source).serialize(source);
    }

    /** A cache whose classes this member lacks is refused now, and not at each of its calls. */
    private void afterCheck(Call call, CacheConfig config, Runnable then) {
        List<Source> needed = Stream.concat(
                        Stream.of(
                                        config.loader(),
                                        config.writer(),
                                        StandardPolicies.of(config.expiry()) == null ? config.expiry() : null)
                                .filter(Objects::nonNull),
                        config.listeners().stream().filter(Source::namesClasses))
                .toList();
        if (needed.isEmpty()) {
            then.run();
            return;
        }
        withUserCode(
                call,
                () -> {
                    needed.forEach(source -> codeFor(source).check(source));
                    return true;
                },
                checked -> then.run());
    }

    private CacheCode codeFor(Source source) {
        UserClasses classes = services.userClasses();
        if (!classes.isPresent()) {
            throw source instanceof Source.Serialized given
                    ? classes.missing("The cache's loader, writer or expiry policy in", given.bytes())
                    : UserErrors.missing("The cache's " + source);
        }
        return classes.adapter().caches();
    }

    private <T> void withUserCode(Call call, Supplier<T> work, Consumer<T> then) {
        Session session = call.session;
        session.backlog.requests.accept(ConfigMessages.MAX_BYTES);
        Runnable refund = () -> session.backlog.requests.accept(-ConfigMessages.MAX_BYTES);
        SideWork.run(
                services,
                session,
                true,
                work,
                result -> {
                    refund.run();
                    then.accept(result);
                },
                error -> {
                    refund.run();
                    session.refuse(call.correlationId, error);
                });
    }

    private @Nullable ObjectSettings blockFor(String ownName) {
        try {
            return catalog.blockFor(CacheStructure.TYPE.named(ownName));
        } catch (AmbiguousNameException ambiguous) {
            throw new RequestException(ErrorCode.ILLEGAL_ARGUMENT, String.valueOf(ambiguous.getMessage()));
        }
    }

    /** Refuses a name that no map could have. */
    private static ObjectName objectName(String name) {
        return CacheStructure.TYPE.named(new NameKey().set(name).decode());
    }
}
