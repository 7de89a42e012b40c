package io.tieredstore.repository.internal;

import io.micrometer.observation.ObservationRegistry;
import io.tieredstore.support.TieredConfigurationException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.data.repository.core.EntityInformation;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.core.support.AbstractEntityInformation;
import org.springframework.data.repository.core.support.RepositoryComposition.RepositoryFragments;
import org.springframework.data.repository.core.support.RepositoryFactorySupport;
import org.springframework.data.repository.query.QueryLookupStrategy;
import org.springframework.data.repository.query.ValueExpressionDelegate;

/** Makes the repository of one interface, of any {@link RepositoryKind}. */
final class TieredRepositoryFactory extends RepositoryFactorySupport {

    private final ListableBeanFactory beans;
    private final EntityStores stores;
    private final Map<Class<?>, Backing> backings = new ConcurrentHashMap<>();

    TieredRepositoryFactory(ListableBeanFactory beans) {
        this.beans = beans;
        this.stores = beans.getBean(EntityStores.class);
        addInvocationListener(call -> {
            var result = call.getResult();
            if (result != null) {
                stores.calls()
                        .failed(call.getRepositoryInterface(), call.getMethod().getName(), result.getError());
            }
        });
    }

    private Backing backing(RepositoryMetadata metadata) {
        return backings.computeIfAbsent(
                metadata.getRepositoryInterface(),
                repository -> TieredConfigurationException.explaining(
                        repository.getSimpleName(), () -> RepositoryKind.open(metadata, stores, beans)));
    }

    @Override
    public <T> T getRepository(Class<T> repositoryInterface, RepositoryFragments fragments) {
        T proxy = super.getRepository(repositoryInterface, fragments);
        RepositoryInformation information =
                getRepositoryInformation(getRepositoryMetadata(repositoryInterface), fragments);
        T repository = Shortcut.inFrontOf(
                proxy,
                repositoryInterface,
                information,
                backing(information),
                (method, failure) -> stores.calls().failed(repositoryInterface, method.getName(), failure));
        Supplier<ObservationRegistry> observations = stores.observations();
        if (observations != null) {
            repository = ObservedRepository.around(
                    repository, repositoryInterface, backing(information).name(), observations);
        }
        stores.calls().register(repository, repositoryInterface);
        return repository;
    }

    @Override
    protected Object getTargetRepository(RepositoryInformation information) {
        return backing(information).target();
    }

    @Override
    protected Class<?> getRepositoryBaseClass(RepositoryMetadata metadata) {
        return backing(metadata).target().getClass();
    }

    @Override
    public EntityInformation<?, ?> getEntityInformation(RepositoryMetadata metadata) {
        return new Information<>(metadata.getDomainType(), metadata.getIdType(), backing(metadata));
    }

    @Override
    protected Optional<QueryLookupStrategy> getQueryLookupStrategy(
            QueryLookupStrategy.@Nullable Key key, ValueExpressionDelegate expressions) {
        return Optional.of((method, metadata, projections, namedQueries) ->
                backing(metadata).derive(method, metadata, projections));
    }

    private static final class Information<T, ID> extends AbstractEntityInformation<T, ID> {
        private final Class<ID> idType;
        private final Backing backing;

        Information(Class<T> type, Class<ID> idType, Backing backing) {
            super(type);
            this.idType = idType;
            this.backing = backing;
        }

        @Override
        public @Nullable ID getId(T object) {
            return idType.cast(backing.idOf(object));
        }

        @Override
        public Class<ID> getIdType() {
            return idType;
        }
    }
}
