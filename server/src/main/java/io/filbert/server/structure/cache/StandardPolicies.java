package io.filbert.server.structure.cache;

import io.filbert.protocol.Data;
import io.filbert.protocol.TypeId;
import io.filbert.server.config.CacheConfig.PolicyType;
import io.filbert.server.config.CacheConfig.Source;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The serialized forms of JCache's five expiry policies, of {@code HazelcastExpiryPolicy}, and of their factories. Knowing
 * them spares a member their classes.
 */
final class StandardPolicies {
    private static final int MAX_BYTES = 1024;

    private static final String SINGLETON_FACTORY = "javax.cache.configuration.FactoryBuilder$SingletonFactory";
    private static final String CLASS_FACTORY = "javax.cache.configuration.FactoryBuilder$ClassFactory";
    private static final String DURATION = "javax.cache.expiry.Duration";
    private static final String HAZELCAST_POLICY = "com.hazelcast.cache.HazelcastExpiryPolicy";
    private static final int HAZELCAST_FACTORY_ID = -13;
    private static final int HAZELCAST_CLASS_ID = 21;
    private static final int HAZELCAST_POLICY_BYTES = 1 + 2 * Integer.BYTES + 3 * (Long.BYTES + Integer.BYTES);

    private record PolicyClass(PolicyType type, String name, long serialVersion) {}

    private static final List<PolicyClass> CLASSES = List.of(
            new PolicyClass(PolicyType.CREATED, "javax.cache.expiry.CreatedExpiryPolicy", 201305291023L),
            new PolicyClass(PolicyType.MODIFIED, "javax.cache.expiry.ModifiedExpiryPolicy", 201305101602L),
            new PolicyClass(PolicyType.ACCESSED, "javax.cache.expiry.AccessedExpiryPolicy", 201305101601L),
            new PolicyClass(PolicyType.TOUCHED, "javax.cache.expiry.TouchedExpiryPolicy", 201305291023L),
            new PolicyClass(PolicyType.ETERNAL, "javax.cache.expiry.EternalExpiryPolicy", 201305101603L));

    private StandardPolicies() {}

    /** What the policies of a cache's factory answer, or null if only they can tell. */
    static @Nullable Expiry of(Source factory) {
        if (factory instanceof Source.Timed timed) {
            return Expiry.of(timed.type(), timed.unit().toMillis(timed.amount()));
        }
        return factory instanceof Source.Serialized given ? read(given.data().slice()) : null;
    }

    /** Likewise for a serialized policy or factory, in a big-endian buffer of its own. */
    static @Nullable Expiry read(ByteBuffer data) {
        if (data.remaining() < Data.HEADER_BYTES || data.remaining() > MAX_BYTES) {
            return null;
        }
        int type = data.getInt(Data.TYPE_OFFSET);
        ByteBuffer body = data.slice(Data.HEADER_BYTES, data.remaining() - Data.HEADER_BYTES);
        try {
            return switch (type) {
                case TypeId.JAVA_SERIALIZABLE -> ofPolicyOrFactory(JavaStream.read(body));
                case TypeId.DATA_SERIALIZABLE -> ofIdentified(body);
                default -> null;
            };
        } catch (IllegalArgumentException noDuration) {
            return null;
        }
    }

    /** The factory that a client would have sent for it. */
    static byte[] serialize(Source.Timed timed) {
        PolicyClass policy = CLASSES.stream()
                .filter(each -> each.type == timed.type())
                .findAny()
                .orElseThrow();
        ByteBuffer out =
                JavaStream.begin(ByteBuffer.allocate(MAX_BYTES).putInt(0).putInt(TypeId.JAVA_SERIALIZABLE));
        JavaStream.beginObject(
                out, SINGLETON_FACTORY, 201305101634L, new JavaStream.Field("instance", "Ljava/lang/Object;"));
        if (timed.type() == PolicyType.ETERNAL) {
            JavaStream.beginObject(out, policy.name, policy.serialVersion);
        } else {
            JavaStream.beginObject(
                    out,
                    policy.name,
                    policy.serialVersion,
                    new JavaStream.Field("expiryDuration", "Ljavax/cache/expiry/Duration;"));
            JavaStream.beginObject(
                    out,
                    DURATION,
                    201305101442L,
                    new JavaStream.Field("durationAmount", "J"),
                    new JavaStream.Field("timeUnit", "Ljava/util/concurrent/TimeUnit;"));
            JavaStream.putConstant(out.putLong(timed.amount()), timed.unit());
        }
        byte[] bytes = new byte[out.position()];
        out.get(0, bytes);
        return bytes;
    }

    private static @Nullable Expiry ofPolicyOrFactory(JavaStream.@Nullable Instance object) {
        if (object == null) {
            return null;
        }
        if (object.type().equals(CLASS_FACTORY)) {
            // The others have no constructor without a duration.
            return typeOf(object.fields().get("className")) == PolicyType.ETERNAL ? Expiry.NEVER : null;
        }
        Object policy =
                object.type().equals(SINGLETON_FACTORY) ? object.fields().get("instance") : object;
        return policy instanceof JavaStream.Instance instance ? ofPolicy(instance) : null;
    }

    private static @Nullable Expiry ofPolicy(JavaStream.Instance policy) {
        Map<String, Object> fields = policy.fields();
        if (policy.type().equals(HAZELCAST_POLICY)) {
            return new Expiry(
                    millisOf(fields.get("create")), millisOf(fields.get("access")), millisOf(fields.get("update")));
        }
        PolicyType type = typeOf(policy.type());
        return type == null ? null : Expiry.of(type, millisOf(fields.get("expiryDuration")));
    }

    private static @Nullable PolicyType typeOf(@Nullable Object className) {
        return CLASSES.stream()
                .filter(each -> each.name.equals(className))
                .map(PolicyClass::type)
                .findAny()
                .orElse(null);
    }

    private static long millisOf(@Nullable Object object) {
        if (object == null) {
            return Expiry.UNCHANGED;
        }
        if (!(object instanceof JavaStream.Instance duration
                && duration.type().equals(DURATION)
                && duration.fields().get("durationAmount") instanceof Long amount
                && amount >= 0)) {
            throw new IllegalArgumentException();
        }
        if (duration.fields().get("timeUnit") instanceof JavaStream.Instance unit
                && unit.fields().get("name") instanceof String name) {
            return TimeUnit.valueOf(name).toMillis(amount);
        }
        return Expiry.ETERNAL;
    }

    /** {@code | identified: 1 | factory: 4 | class: 4 | (amount: 8, unit: 4) for creation, access and update |}, in either order of bytes. */
    private static @Nullable Expiry ofIdentified(ByteBuffer in) {
        if (in.remaining() != HAZELCAST_POLICY_BYTES || in.get() == 0) {
            return null;
        }
        in.order(in.getInt(1) == HAZELCAST_FACTORY_ID ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        return in.getInt() == HAZELCAST_FACTORY_ID && in.getInt() == HAZELCAST_CLASS_ID
                ? new Expiry(nextMillis(in), nextMillis(in), nextMillis(in))
                : null;
    }

    private static long nextMillis(ByteBuffer in) {
        long amount = in.getLong();
        if (amount < 0) {
            throw new IllegalArgumentException();
        }
        return unitOf(in.getInt()).toMillis(amount);
    }

    /** The unit that Hazelcast has this number for. */
    static TimeUnit unitOf(int number) {
        TimeUnit[] units = TimeUnit.values();
        if (number < 0 || number >= units.length) {
            throw new IllegalArgumentException("No unit of time has the number " + number);
        }
        return units[number];
    }
}
