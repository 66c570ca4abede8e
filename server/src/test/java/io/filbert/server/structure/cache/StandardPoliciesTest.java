package io.filbert.server.structure.cache;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.cache.HazelcastExpiryPolicy;
import com.hazelcast.internal.serialization.SerializationService;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import io.filbert.server.config.CacheConfig.PolicyType;
import io.filbert.server.config.CacheConfig.Source;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import javax.cache.configuration.Factory;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the standard policies' serialized forms against the real classes. */
class StandardPoliciesTest {
    private static final SerializationService SERIALIZATION = new DefaultSerializationServiceBuilder().build();

    @ParameterizedTest
    @EnumSource
    void eachPolicyIsReadAndWrittenAsJavaDoesIt(PolicyType type) {
        for (TimeUnit unit : Source.Timed.UNITS) {
            ExpiryPolicy policy = policyOf(type, new Duration(unit, 17));
            Factory<ExpiryPolicy> factory = new FactoryBuilder.SingletonFactory<>(policy);
            assertThat(read(policy)).isEqualTo(answersOf(policy)).isEqualTo(read(factory));
            assertThat(StandardPolicies.serialize(new Source.Timed(type, 17, unit)))
                    .isEqualTo(bytesOf(factory));
        }
        for (Duration duration : List.of(Duration.ZERO, Duration.ETERNAL)) {
            assertThat(read(policyOf(type, duration))).isEqualTo(answersOf(policyOf(type, duration)));
        }
    }

    @Test
    void soAreHazelcastsPolicyAndTheEternalOneByClass() {
        HazelcastExpiryPolicy policy = new HazelcastExpiryPolicy(1, 2, 3, SECONDS);
        assertThat(read(policy))
                .isEqualTo(new Expiry(1000, 2000, 3000))
                .isEqualTo(read(FactoryBuilder.factoryOf(policy)));
        assertThat(read(FactoryBuilder.factoryOf(
                        new HazelcastExpiryPolicy(Duration.ONE_MINUTE, null, Duration.ONE_MINUTE))))
                .isEqualTo(new Expiry(60_000, Expiry.UNCHANGED, 60_000));
        assertThat(read(FactoryBuilder.factoryOf(EternalExpiryPolicy.class))).isEqualTo(Expiry.NEVER);
        assertThat(read(FactoryBuilder.factoryOf("a.Policy"))).isNull();
        assertThat(read(new ArrayList<>(List.of(1)))).isNull();
    }

    @Test
    void damagedBytesAreReadOrLeftToUserCode() {
        byte[] whole = bytesOf(FactoryBuilder.factoryOf(new HazelcastExpiryPolicy(1, 2, 3)));
        SplittableRandom random = new SplittableRandom(1);
        for (int at = 0; at < whole.length; at++) {
            assertThat(StandardPolicies.read(ByteBuffer.wrap(Arrays.copyOf(whole, at))))
                    .isNull();
            for (int i = 0; i < 20; i++) {
                byte[] changed = whole.clone();
                changed[at] = (byte) random.nextInt();
                Expiry expiry = StandardPolicies.read(ByteBuffer.wrap(changed));
                assertThat(expiry == null || (expiry.creation() >= 0 && expiry.access() >= Expiry.UNCHANGED))
                        .isTrue();
            }
        }
    }

    @Test
    void aNoteKeepsUsualDurationsAndRoundsOthersUp() {
        for (long millis :
                new long[] {Expiry.UNCHANGED, 0, 1, 262_143, 300_000, 86_400_000, Expiry.MAX_MILLIS, Expiry.ETERNAL}) {
            Expiry expiry = new Expiry(Expiry.ETERNAL, millis, 7);
            assertThat(Expiry.ofNote(expiry.toNote())).isEqualTo(expiry);
            assertThat(expiry.toNote()).isBetween(1L, SlotWords.MAX_TIME);
        }
        assertThat(Expiry.ofNote(new Expiry(1, 1, 300_001).toNote()).update()).isEqualTo(301_000);
        // Backups, the log and backup files hold it.
        assertThat(new Expiry(1, 300_000, Expiry.ETERNAL).toNote())
                .isEqualTo(1L << 42 | (2L << 18 | 300) << 21 | 7L << 18);
    }

    private static ExpiryPolicy policyOf(PolicyType type, Duration duration) {
        return switch (type) {
            case CREATED -> new CreatedExpiryPolicy(duration);
            case MODIFIED -> new ModifiedExpiryPolicy(duration);
            case ACCESSED -> new AccessedExpiryPolicy(duration);
            case TOUCHED -> new TouchedExpiryPolicy(duration);
            case ETERNAL -> new EternalExpiryPolicy();
        };
    }

    private static Expiry answersOf(ExpiryPolicy policy) {
        return new Expiry(
                millisOf(policy.getExpiryForCreation()),
                millisOf(policy.getExpiryForAccess()),
                millisOf(policy.getExpiryForUpdate()));
    }

    private static long millisOf(Duration duration) {
        return duration == null ? Expiry.UNCHANGED : duration.getAdjustedTime(0);
    }

    private static Expiry read(Object object) {
        return StandardPolicies.read(ByteBuffer.wrap(bytesOf(object)));
    }

    private static byte[] bytesOf(Object object) {
        return SERIALIZATION.toData(object).toByteArray();
    }
}
