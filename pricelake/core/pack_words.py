"""The words by which a product's name tells its contents. The lists are model-written.

Each word is in lower case and without accents, and "_" stands for a space.
"""

PACKS = """
    pack pk set box case lot crate tray carton multipack kasten kiste packung trager paquet caisse
    caja paquete confezione cassa caixa fardo doos krat zgrzewka
"""
"""As in "case of 24" and "6er-Pack"."""

CONTAINERS = """
    bottles cans tins jars cartons pouches flaschen fl. dosen glaser becher bouteilles canettes
    briques botellas latas botellines bottiglie lattine garrafas flessen flesjes blikjes blikken
    butelek puszek flaskor burkar бутылок банок
"""
"""What is counted where a size is that of each."""

PIECES = """
    count ct pcs pieces stuck stk unidades uds pezzi pz stuks szt ks шт
"""
"""What is counted where a size may be that of all."""

LIMITS_BEFORE = """
    max. max_weight max_load maximum maximal up_to upto over under
    load capacity holds supports rated
    bis bis_zu ab tragkraft traglast tragfahigkeit belastbarkeit fassungsvermogen nutzinhalt
    jusqu'a charge capacite hasta carga capacidad fino_a portata capacita ate capacidade
    tot draagvermogen udzwig nosnosc pojemnosc до нагрузка
"""
LIMITS_AFTER = """
    max_load maximum load capacity weight_capacity weight_limit rated test breaking
    tragkraft traglast belastbar fassungsvermogen nutzinhalt de_charge de_carga de_capacidad
"""
"""A size beside one of these is a rating."""

RATED_BY_WEIGHT = """
    washing_machine washer dryer scale dumbbell kettlebell barbell hoist winch trolley hand_truck
    shelf shelving bracket wall_mount hammock ladder treadmill car_seat nappies diaper laptop
    waschmaschine trockner frontlader toplader waage hantel regal halterung kindersitz windeln
    lave-linge lave_linge machine_a_laver seche-linge seche_linge pese-personne haltere couches
    lavadora secadora bascula mancuerna panales lavatrice asciugatrice lavasciuga bilancia manubrio
    maquina_de_lavar balanca fraldas wasmachine droger weegschaal luiers
    pralka suszarka hantle pracka susicka tvattmaskin torktumlare vaskemaskine pesukone
    camasir_makinesi masina_de_spalat mosogep стиральная_машина сушильная_машина весы гантель
"""
RATED_BY_VOLUME = """
    fridge refrigerator freezer cooler cool_box backpack rucksack daypack duffel holdall suitcase
    kettle oven microwave fryer cooker instant_pot stockpot stock_pot saucepan casserole_dish
    blender stand_mixer vacuum dehumidifier humidifier compressor boiler water_heater aquarium
    tank bin trash_can trash_bag garbage_bag bin_bag bin_liner storage_box watering_can wheelbarrow
    thermos flask mug tumbler bucket pail tote wastebasket planter grow_bag sprayer grill
    kuhlschrank gefrierschrank gefriertruhe gefrierkombination kuhlbox koffer reisetasche
    wasserkocher backofen mikrowelle fritteuse kochtopf standmixer staubsauger kompressor
    mulleimer mullbeutel trinkflasche thermoskanne
    refrigerateur congelateur frigo sac_a_dos valise bouilloire micro-ondes friteuse aspirateur
    poubelle chauffe-eau gourde frigorifico nevera refrigerador congelador mochila maleta hervidor
    microondas freidora olla frigorifero congelatore zaino valigia bollitore microonde friggitrice
    pentola geladeira fritadeira koelkast vriezer rugzak waterkoker magnetron prullenbak
    lodowka plecak walizka czajnik lednice batoh kylskap ryggsack koleskab jaakaappi reppu
    buzdolab frigider холодильник морозильник рюкзак чемодан чайник
"""
"""Things whose size in a name is what they carry or hold, which is not sold with them."""

CONSUMABLES = """
    cleaner descaler detergent powder gel softener salt oil paint spray fluid refill tablets
    conditioner treatment food gravel sand substrate milk juice cider soup sauce
    reiniger entkalker waschmittel pulver salz futter nettoyant detartrant lessive
    limpiador detergente descalcificador detersivo anticalcare sabao wasmiddel proszek plyn
    порошок средство
"""
"""With one of these, the name is of something for such a thing, and its size is its contents."""
