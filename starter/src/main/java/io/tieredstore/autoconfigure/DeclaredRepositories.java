package io.tieredstore.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.model.Conversions;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.ops.schema.DeclaredTables;
import io.tieredstore.repository.internal.TieredRepositoryFactoryBean;
import io.tieredstore.stream.StoreKind;
import io.tieredstore.stream.StreamEntity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.data.repository.core.support.AbstractRepositoryMetadata;

/** The tables that the application's repositories will need, before any of them is made. */
final class DeclaredRepositories {

    private DeclaredRepositories() {}

    static List<DeclaredTables> tables(
            ListableBeanFactory beans,
            Map<String, TieredProperties.EntityProperties> properties,
            Conversions conversions) {
        var tables = new ArrayList<DeclaredTables>();
        for (String factory : beans.getBeanNamesForType(TieredRepositoryFactoryBean.class, true, false)) {
            Class<?> repository = requireNonNull(beans.getType(BeanFactoryUtils.transformedBeanName(factory), false));
            Class<?> type = AbstractRepositoryMetadata.getMetadata(repository).getDomainType();
            if (type.isAnnotationPresent(Sharded.class)) {
                var entity = new ShardedEntity<>(type, conversions);
                var given = ConfiguredEntityStores.propertiesOf(entity.name(), properties);
                tables.addAll(DeclaredTables.of(entity, given.databases(), given.indexDatabases()));
            } else if (type.isAnnotationPresent(DeviceStream.class)) {
                var stream = new StreamEntity<>(type, conversions);
                var given = ConfiguredEntityStores.propertiesOf(stream.name(), properties);
                if (given.store() != StoreKind.HBASE) {
                    tables.add(new DeclaredTables(stream.family(), given.databases(), null));
                }
            }
        }
        return tables;
    }
}
