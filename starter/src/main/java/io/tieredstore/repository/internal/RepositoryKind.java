package io.tieredstore.repository.internal;

import io.tieredstore.membership.MemberType;
import io.tieredstore.repository.MembershipRepository;
import io.tieredstore.repository.StreamRepository;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.stream.StreamEntity;
import java.util.Arrays;
import java.util.List;
import org.springframework.data.repository.core.RepositoryMetadata;

/** The interfaces that an application's repositories can extend, and what stands behind each. */
enum RepositoryKind {
    ENTITY(TieredRepository.class),
    MEMBERSHIP(MembershipRepository.class),
    STREAM(StreamRepository.class);

    private final Class<?> base;

    RepositoryKind(Class<?> base) {
        this.base = base;
    }

    static List<Class<?>> baseInterfaces() {
        return Arrays.stream(values()).<Class<?>>map(kind -> kind.base).toList();
    }

    static Backing open(RepositoryMetadata metadata, EntityStores stores) {
        RepositoryKind kind = Arrays.stream(values())
                .filter(candidate -> candidate.base.isAssignableFrom(metadata.getRepositoryInterface()))
                .findFirst()
                .orElse(ENTITY);
        Class<?> type = metadata.getDomainType();
        return switch (kind) {
            case ENTITY -> new EntityBacking<>(metadata, stores.of(type));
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
}
