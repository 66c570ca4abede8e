package io.filbert.e2e.client;

import static io.filbert.e2e.harness.Heard.soon;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static io.filbert.e2e.client.OwnClients.join;
import io.filbert.client.FilbertClient;
import io.filbert.client.ICollection;
import io.filbert.client.IQueue;
import io.filbert.client.ISet;
import io.filbert.client.IList;
import io.filbert.client.ITopic;
import io.filbert.client.IMap;
import io.filbert.client.MultiMap;
import io.filbert.client.ObjectInfo;
import io.filbert.client.FlakeIdGenerator;
import io.filbert.client.listener.ItemListener;
import io.filbert.client.listener.ItemEvent;
import io.filbert.client.cp.IAtomicLong;
import io.filbert.client.cp.IAtomicReference;
import io.filbert.client.cp.FencedLock;
import io.filbert.client.cp.ISemaphore;
import io.filbert.client.cp.ICountDownLatch;
import io.filbert.client.cp.LockOwnershipLostException;
import io.filbert.client.spring.FilbertCacheManager;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.SharedMembers;
import io.filbert.e2e.harness.MemberSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.ArrayList;
import java.util.UUID;
import java.util.NoSuchElementException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

final class OwnStructuresIT extends OwnStructuresContract {
@Override MemberProcess member() { return SharedMembers.filbert(); }
}
