"""ISO 639 language codes. Treebanks go by two letters where they can, and WALS always by three."""

import re

# Each entry is one language: its two letters, its three, and for a macrolanguage its standard variety.
_SYNONYMS = """
aa:aar ab:abk ae:ave af:afr ak:aka am:amh an:arg ar:ara:arb as:asm av:ava ay:aym:ayr az:aze:azj ba:bak be:bel
bg:bul bi:bis bm:bam bn:ben bo:bod br:bre bs:bos ca:cat ce:che ch:cha co:cos cr:cre:crk cs:ces cu:chu cv:chv cy:cym
da:dan de:deu dv:div dz:dzo ee:ewe el:ell en:eng eo:epo es:spa et:est:ekk eu:eus fa:fas:pes ff:ful:fuv fi:fin fj:fij
fo:fao fr:fra fy:fry ga:gle gd:gla gl:glg gn:grn:gug gu:guj gv:glv ha:hau he:heb hi:hin ho:hmo hr:hrv ht:hat hu:hun
hy:hye hz:her ia:ina id:ind ie:ile ig:ibo ii:iii ik:ipk:esi io:ido is:isl it:ita iu:iku:ike ja:jpn jv:jav ka:kat
kg:kon:kng ki:kik kj:kua kk:kaz kl:kal km:khm kn:kan ko:kor kr:kau:knc ks:kas ku:kur:kmr kv:kom:kpv kw:cor ky:kir
la:lat lb:ltz lg:lug li:lim ln:lin lo:lao lt:lit lu:lub lv:lav:lvs mg:mlg:plt mh:mah mi:mri mk:mkd ml:mal mn:mon:khk
mr:mar ms:msa:zsm mt:mlt my:mya na:nau nd:nde ne:nep:npi ng:ndo nl:nld nn:nno no:nb:nor:nob nr:nbl nv:nav ny:nya
oc:oci oj:oji:ojg om:orm:gaz or:ori:ory os:oss pa:pan pi:pli pl:pol ps:pus:pst pt:por qu:que:quz rm:roh rn:run ro:ron
ru:rus rw:kin sa:san sc:srd:sro sd:snd se:sme sg:sag sh:hbs si:sin sk:slk sl:slv sm:smo sn:sna so:som sq:sqi:als
sr:srp ss:ssw st:sot su:sun sv:swe sw:swa:swh ta:tam te:tel tg:tgk th:tha ti:tir tk:tuk tl:tgl tn:tsn to:ton tr:tur
ts:tso tt:tat tw:twi ty:tah ug:uig uk:ukr ur:urd uz:uzb:uzn ve:ven vi:vie vo:vol wa:wln wo:wol xh:xho yi:yid:ydd
yo:yor za:zha:zyb zh:zho:cmn zu:zul
"""

_CODES = {code: tuple(entry.split(":")) for entry in re.findall(r"\S+", _SYNONYMS) for code in entry.split(":")}


def synonyms(code: str) -> tuple[str, ...]:
    """All the codes of a language, the shortest first.

    >>> synonyms("CMN"), synonyms("yue")
    (('zh', 'zho', 'cmn'), ('yue',))
    """
    return _CODES.get(code.lower(), (code.lower(),))
