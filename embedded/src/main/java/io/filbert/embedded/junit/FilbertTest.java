package io.filbert.embedded.junit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives a test its own members, as parameters of the types {@code Filbert}, {@code FilbertCluster}, {@code FilbertClient}
 * or Hazelcast's {@code HazelcastInstance}.
 *
 * <pre>{@code
 * @Test
 * @FilbertTest(members = 3)
 * void outlivesAMember(FilbertCluster cluster, FilbertClient client) {
 *     client.getMap("carts").put("ann", "walnuts");
 *     cluster.member(0).kill();
 *     assertEquals("walnuts", client.getMap("carts").get("ann"));
 * }
 * }</pre>
 *
 * <p>They start when they are first asked for, and are closed after the test. If a {@code @BeforeAll} method or a
 * constructor asks, the tests of the class share them.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(FilbertExtension.class)
public @interface FilbertTest {
    /** The size of the cluster. A {@code Filbert} parameter is its first member. */
    int members() default 1;

    /** YAML, as for {@link io.filbert.embedded.FilbertBuilder#settings}. */
    String settings() default "";
}
