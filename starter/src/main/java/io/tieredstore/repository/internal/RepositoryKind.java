package io.tieredstore.repository.internal;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.Membership;
import io.tieredstore.membership.MemberType;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.repository.MembershipRepository;
import io.tieredstore.repository.StreamRepository;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.stream.StreamEntity;
import io.tieredstore.support.TieredConfigurationException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.data.repository.core.RepositoryMetadata;

/** The interfaces that an application's repositories can extend, and what stands behind each. */
enum RepositoryKind {
    ENTITY(TieredRepository.class, ShardedEntity::isOne),
    MEMBERSHIP(MembershipRepository.class, type -> type.isAnnotationPresent(Membership.class)),
    STREAM(StreamRepository.class, type -> type.isAnnotationPresent(DeviceStream.class));

    private final Class<?> base;

    @SuppressWarnings("ImmutableEnumChecker") // None has state.
    private final Predicate<Class<?>> isAnnotated;

    RepositoryKind(Class<?> base, Predicate<Class<?>> isAnnotated) {
        this.base = base;
        this.isAnnotated = isAnnotated;
    }

    static List<Class<?>> baseInterfaces() {
        return Arrays.stream(values()).<Class<?>>map(kind -> kind.base).toList();
    }

    static Backing open(RepositoryMetadata metadata, EntityStores stores, ListableBeanFactory beans) {
        RepositoryKind kind = Arrays.stream(values())
                .filter(candidate -> candidate.base.isAssignableFrom(metadata.getRepositoryInterface()))
                .findFirst()
                .orElse(ENTITY);
        Class<?> type = metadata.getDomainType();
        kind.checkAnnotation(metadata);
        return switch (kind) {
            case ENTITY -> new EntityBacking<>(metadata, stores.of(type), beans);
            case MEMBERSHIP -> {
                var member = new MemberType<>(type, stores.conversions());
                yield new Backing.Plain(member.name(), new SimpleMembershipRepository<>(stores.filterOf(member)));
            }
            case STREAM -> {
                var stream = new StreamEntity<>(type, stores.conversions());
                yield new Backing.Plain(stream.name(), new SimpleStreamRepository<>(stores.streamOf(stream)));
            }
        };
    }

    // The class says what it is, so the mistake is in the interface.
    private void checkAnnotation(RepositoryMetadata metadata) {
        Class<?> type = metadata.getDomainType();
        for (RepositoryKind other : values()) {
            if (other.isAnnotated.test(type) && !isAnnotated.test(type)) {
                String repository = metadata.getRepositoryInterface().getSimpleName();
                throw new TieredConfigurationException(
                        repository + " is a " + base.getSimpleName() + ", but " + type.getSimpleName()
                                + " is annotated for a " + other.base.getSimpleName() + ".",
                        "Make " + repository + " extend " + other.base.getSimpleName() + ".");
            }
        }
    }
}
