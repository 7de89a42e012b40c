package io.tieredstore.repository.internal;

import io.tieredstore.entity.EntityStore;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.support.TieredConfigurationException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.data.repository.core.EntityInformation;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.core.support.AbstractEntityInformation;
import org.springframework.data.repository.core.support.RepositoryComposition.RepositoryFragments;
import org.springframework.data.repository.core.support.RepositoryFactorySupport;
import org.springframework.data.repository.query.QueryLookupStrategy;
import org.springframework.data.repository.query.ValueExpressionDelegate;
import org.springframework.util.ClassUtils;

/** Makes the repository of one interface. */
final class TieredRepositoryFactory extends RepositoryFactorySupport {

    private final EntityStores stores;

    TieredRepositoryFactory(EntityStores stores) {
        this.stores = stores;
    }

    @Override
    public <T> T getRepository(Class<T> repositoryInterface, RepositoryFragments fragments) {
        T proxy = super.getRepository(repositoryInterface, fragments);
        RepositoryInformation information =
                getRepositoryInformation(getRepositoryMetadata(repositoryInterface), fragments);
        return ReadShortcut.inFrontOf(proxy, repositoryInterface, information, stores.of(information.getDomainType()));
    }

    @Override
    protected Object getTargetRepository(RepositoryInformation information) {
        EntityStore<?> store = stores.of(information.getDomainType());
        Attribute id = store.entity().id();
        if (ClassUtils.resolvePrimitiveIfNecessary(id.javaType()) != information.getIdType()) {
            throw new TieredConfigurationException(
                    information.getRepositoryInterface().getSimpleName() + " has keys of type "
                            + information.getIdType().getSimpleName() + ", but " + id.label() + " is a "
                            + id.javaType().getSimpleName() + ".",
                    "Use the same type for both.");
        }
        return new SimpleTieredRepository<>(store);
    }

    @Override
    protected Class<?> getRepositoryBaseClass(RepositoryMetadata metadata) {
        return SimpleTieredRepository.class;
    }

    @Override
    public EntityInformation<?, ?> getEntityInformation(RepositoryMetadata metadata) {
        return new Information<>(stores.of(metadata.getDomainType()).entity());
    }

    @Override
    protected Optional<QueryLookupStrategy> getQueryLookupStrategy(
            QueryLookupStrategy.@Nullable Key key, ValueExpressionDelegate expressions) {
        return Optional.of((method, metadata, projections, namedQueries) ->
                new DerivedQuery<>(method, metadata, projections, stores.of(metadata.getDomainType())));
    }

    private static final class Information<T> extends AbstractEntityInformation<T, Object> {
        private final ShardedEntity<T> entity;

        Information(ShardedEntity<T> entity) {
            super(entity.model().type());
            this.entity = entity;
        }

        @Override
        public @Nullable Object getId(T object) {
            return entity.model().get(object, entity.id());
        }

        @Override
        @SuppressWarnings("unchecked") // Keys are plain objects to the engine.
        public Class<Object> getIdType() {
            return (Class<Object>) entity.id().javaType();
        }
    }
}
