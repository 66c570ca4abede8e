package io.filbert.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.filbert.client.internal.map.NearCacheSettings;
import io.filbert.client.internal.map.RemoteMaps;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.MicrometerObserver;
import io.filbert.client.internal.net.NetworkSettings;
import io.filbert.client.internal.net.Observer;
import io.filbert.client.internal.object.RemoteObjects;
import io.filbert.client.internal.serial.SerialSettings;
import io.filbert.client.internal.serial.Serialization;
import io.filbert.client.serialization.Serializer;
import io.filbert.protocol.HostPort;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link FilbertClient}. Each method refuses a wrong value at once. It is not thread-safe. */
public final class ClientBuilder {
    /** Longer times would overflow as nanoseconds. */
    private static final Duration FOR_EVER = Duration.ofDays(3650);

    private List<HostPort> addresses = HostPort.parse("127.0.0.1").toTry();
    private String clusterName = "dev";
    private NetworkSettings.@Nullable Credentials credentials;
    private @Nullable SSLContext tls;
    private boolean verifyHostnames = true;
    private boolean singleConnection;
    private Duration connectTimeout = Duration.ofSeconds(5);
    private Duration callTimeout = Duration.ofSeconds(60);
    private Duration heartbeatTimeout = Duration.ofSeconds(30);
    private int maxCallsInFlight = 10_000;
    private Supplier<Observer> observer = () -> Observer.NONE;
    private final Map<String, NearCacheSettings> nearCaches = new HashMap<>();
    private final Map<Class<?>, Serializer<?>> serializers = new LinkedHashMap<>();
    private final Map<Class<?>, String> compactNames = new HashMap<>();
    private final List<String> allowed = new ArrayList<>();
    private ClassLoader classLoader = Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), ClientBuilder.class.getClassLoader());

    ClientBuilder() {}

    /**
     * Sets the members to ask first, as {@code host:port} or {@code [IPv6]:port}; they name the others. A host alone
     * stands for its ports 5701 to 5703. The default, also for an empty list, is {@code 127.0.0.1}.
     */
    public ClientBuilder addresses(String... members) {
        addresses = Arrays.stream(members.length == 0 ? new String[] {"127.0.0.1"} : members)
                .flatMap(member -> HostPort.parse(member.strip()).toTry().stream())
                .distinct()
                .toList();
        return this;
    }

    /** Sets the members' {@code cluster-name}. The default is {@code dev}. */
    public ClientBuilder clusterName(String name) {
        clusterName = requireNonNull(name, "name");
        return this;
    }

    /** Logs in to members that have {@code security} on. Without TLS, the password crosses the network in the clear. */
    public ClientBuilder credentials(String user, String password) {
        credentials =
                new NetworkSettings.Credentials(requireNonNull(user, "user"), requireNonNull(password, "password"));
        return this;
    }

    /** Uses TLS, with what this context trusts and with its certificate, if it has one and the members ask for it. */
    public ClientBuilder tls(SSLContext context) {
        tls = requireNonNull(context, "context");
        return this;
    }

    /** Sets whether a member's certificate has to name the address at which it is reached. The default is true. */
    public ClientBuilder verifyHostnames(boolean verify) {
        verifyHostnames = verify;
        return this;
    }

    /** Sends all calls through one member, which forwards them. Use it where only the given addresses can be reached. */
    public ClientBuilder singleConnection(boolean single) {
        singleConnection = single;
        return this;
    }

    /** Sets how long {@link #connect}, and each later attempt to reach a member, may take. The default is 5 s. */
    public ClientBuilder connectTimeout(Duration timeout) {
        connectTimeout = positive(timeout, "connectTimeout");
        return this;
    }

    /** Sets how long a call may take with all its retries, beyond any time-out of its own. The default is 60 s. A write that waits for a lock ends only once its member has been silent for so long. */
    public ClientBuilder callTimeout(Duration timeout) {
        callTimeout = positive(timeout, "callTimeout");
        return this;
    }

    /** Sets how long a member may stay silent before its connection is closed. The default is 30 s. */
    public ClientBuilder heartbeatTimeout(Duration timeout) {
        heartbeatTimeout = positive(timeout, "heartbeatTimeout");
        return this;
    }

    /**
     * Bounds the calls that have begun and not ended, apart from those on locks. A call counts once more for each 16 KiB that it sends. One that
     * finds no room waits, in its async form too, for at most the call time-out. Callbacks and threads that hold a lock go ahead instead. The default is 10,000.
     */
    public ClientBuilder maxCallsInFlight(int calls) {
        require(calls > 0, "maxCallsInFlight must be positive");
        maxCallsInFlight = calls;
        return this;
    }

    /** Keeps up to so many entries of a map in this process, until they change. It needs Caffeine on the class path. */
    public ClientBuilder nearCache(String mapName, long maxEntries) {
        return nearCache(mapName, maxEntries, Duration.ZERO);
    }

    /** Like {@link #nearCache(String, long)}, and reads an entry again after this time, unless that is zero. */
    public ClientBuilder nearCache(String mapName, long maxEntries, Duration timeToLive) {
        require(maxEntries > 0, "maxEntries must be positive");
        require(!timeToLive.isNegative(), "timeToLive must not be negative");
        try {
            Class.forName("com.github.benmanes.caffeine.cache.Caffeine");
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("A near cache needs the library com.github.ben-manes.caffeine:caffeine", e);
        }
        nearCaches.put(requireNonNull(mapName, "mapName"), new NearCacheSettings(maxEntries, timeToLive));
        return this;
    }

    /** Reports the client's metrics, whose names begin with {@code filbert.client}, to Micrometer. */
    public ClientBuilder metrics(MeterRegistry registry) {
        requireNonNull(registry, "registry");
        observer = MicrometerObserver.of(registry);
        return this;
    }

    /** Serializes a class, its subclasses or an interface's implementations. The built-in types cannot be changed. */
    public <T> ClientBuilder serializer(Class<T> type, Serializer<T> serializer) {
        int id = serializer.getTypeId();
        require(id > 0, "a serializer's type id must be positive, not " + id);
        require(!Serialization.isBuiltIn(type), type.getName() + " has a built-in serializer");
        serializers.forEach((other, taken) -> require(
                taken.getTypeId() != id || taken.equals(serializer), other.getName() + " has the type id " + id));
        serializers.put(type, serializer);
        return this;
    }

    /** Gives a record or a plain class the Compact type name that other languages use for it, in place of its class name. */
    public ClientBuilder compactTypeName(Class<?> type, String typeName) {
        require(!compactNames.containsValue(requireNonNull(typeName, "typeName")), "two classes are named " + typeName);
        compactNames.put(requireNonNull(type, "type"), typeName);
        return this;
    }

    /**
     * Allows Java serialization for these classes too. A pattern is a class
     * name, {@code package.*} or {@code package.**}, which includes subpackages. By default only enums, times and plain collections are allowed, because whoever can write to a map could otherwise run the code of any class here.
     */
    public ClientBuilder allowJavaSerialization(String... patterns) {
        for (String pattern : patterns) {
            require(pattern.matches("[\\p{javaJavaIdentifierPart}.]+(\\.\\*\\*?)?"), "no class or package: " + pattern);
            allowed.add(pattern);
        }
        return this;
    }

    /** Sets where the classes of values are found. The default is the context class loader of the builder's thread. */
    public ClientBuilder classLoader(ClassLoader loader) {
        classLoader = requireNonNull(loader, "loader");
        return this;
    }

    /**
     * Connects.
     *
     * @throws UnavailableException naming each address and why it failed, if no member accepts the client in time
     */
    public FilbertClient connect() {
        NetworkSettings network = new NetworkSettings(
                addresses,
                clusterName,
                credentials,
                tls,
                verifyHostnames,
                singleConnection,
                connectTimeout,
                callTimeout,
                heartbeatTimeout,
                maxCallsInFlight);
        SerialSettings serial = new SerialSettings(
                new LinkedHashMap<>(serializers), Map.copyOf(compactNames), List.copyOf(allowed), classLoader);
        RemoteObjects objects = new RemoteObjects(Invoker.connect(network, observer.get()), serial);
        return new FilbertClient(objects, new RemoteMaps(objects, Map.copyOf(nearCaches)));
    }

    private static Duration positive(Duration time, String name) {
        require(MILLISECONDS.convert(time) > 0, name + " must be at least 1 ms");
        return time.compareTo(FOR_EVER) < 0 ? time : FOR_EVER;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
