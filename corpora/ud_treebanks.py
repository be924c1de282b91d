"""Where each treebank of one release of Universal Dependencies is kept."""

RELEASE = "2.16"

# Each entry has a language's code, its name and its treebanks, as in UD's own lists of releases and of languages.
_LANGUAGES = """
abq:Abaza:ATB ab:Abkhaz:AbNC af:Afrikaans:AfriBooms akk:Akkadian:PISANDUB,RIAO aqz:Akuntsu:TuDeT sq:Albanian:STAF,TSA
gsw:Alemannic:UZH am:Amharic:ATT grc:Ancient_Greek:PROIEL,PTNK,Perseus hbo:Ancient_Hebrew:PTNK apu:Apurina:UFPA
ar:Arabic:NYUAD,PADT,PUD hy:Armenian:ArmTDP,BSUT aii:Assyrian:AS az:Azerbaijani:TueCL bm:Bambara:CRB eu:Basque:BDT
bar:Bavarian:MaiBaam bej:Beja:Autogramm be:Belarusian:HSE bn:Bengali:BRU bho:Bhojpuri:BHTB sab:Bokota:ChibErgIS
bor:Bororo:BDT br:Breton:KEB bg:Bulgarian:BTB bxr:Buryat:BDT yue:Cantonese:HK cpg:Cappadocian:AMGiC,TueCL
ca:Catalan:AnCora ceb:Cebuano:GJA zh:Chinese:Beginner,CFL,GSD,GSDSimp,HK,PUD,PatentChar ckt:Chukchi:HSE
xcl:Classical_Armenian:CAVaL lzh:Classical_Chinese:Kyoto,TueCL cop:Coptic:Bohairic,Scriptorium hr:Croatian:SET
cs:Czech:CAC,CLTT,FicTree,PDTC,PUD,Poetry da:Danish:DDT nl:Dutch:Alpino,LassySmall egy:Egyptian:UJaen
en:English:Atis,CHILDES,CTeTex,ESLSpok,EWT,GENTLE,GUM,GUMReddit,LinES,PUD,ParTUT,Pronouns myv:Erzya:JR
eo:Esperanto:Cairo,Prago et:Estonian:EDT,EWT fo:Faroese:FarPaHC,OFT fi:Finnish:FTB,OOD,PUD,TDT
fr:French:ALTS,FQB,GSD,PUD,ParTUT,ParisStories,Rhapsodie,Sequoia qfn:Frisian_Dutch:Fame gl:Galician:CTG,PUD,TreeGal
ka:Georgian:GLC,GNC de:German:GSD,HDT,LIT,PUD aln:Gheg:GPS got:Gothic:PROIEL el:Greek:Cretan,GDT,GUD,Lesbian
gub:Guajajara:TuDeT gn:Guarani:OldTuDeT gu:Gujarati:GujTB gwi:Gwichin:TueCL ht:Haitian_Creole:Adolphe,Autogramm
ha:Hausa:NorthernAutogramm,SouthernAutogramm he:Hebrew:HTB,IAHLTknesset,IAHLTwiki azz:Highland_Puebla_Nahuatl:ITML
hi:Hindi:HDTB,PUD hit:Hittite:HitTB hu:Hungarian:Szeged is:Icelandic:GC,IcePaHC,Modern,PUD arh:Ika:ChibErgIS
id:Indonesian:CSUI,GSD,PUD ga:Irish:Cadhan,IDT,TwittIrish
it:Italian:ISDT,MarkIT,Old,PUD,ParTUT,ParlaMint,PoSTWITA,TWITTIRO,VIT,Valico
ja:Japanese:BCCWJ,BCCWJLUW,GSD,GSDLUW,PUD,PUDLUW jv:Javanese:CSUI urb:Kaapor:TuDeT xnr:Kangri:KDTB krl:Karelian:KKPP
arr:Karo:TuDeT kk:Kazakh:KTB naq:Khoekhoe:KDT kfm:Khunsari:AHA quc:Kiche:IU koi:Komi_Permyak:UH
kpv:Komi_Zyrian:IKDP,Lattice ko:Korean:GSD,KSL,Kaist,LittlePrince,PUD kmr:Kurmanji:MG ky:Kyrgyz:KTMU,TueCL
ltg:Latgalian:Cairo la:Latin:CIRCSE,ITTB,LLCT,PROIEL,Perseus,UDante lv:Latvian:Cairo,LVTB lij:Ligurian:GLT
lt:Lithuanian:ALKSNIS,HSE olo:Livvi:KKPP nds:Low_Saxon:LSDC lb:Luxembourgish:LuxBank mk:Macedonian:MTB jaa:Madi:Jarawara
qaf:Maghrebi_Arabic_French:Arabizi mpu:Makurap:TuDeT ml:Malayalam:UFAL mt:Maltese:MUDT gv:Manx:Cadhan mr:Marathi:UFAL
gun:Mbya_Guarani:Dooley,Thomas frm:Middle_French:PROFITEROLE mdf:Moksha:JR myu:Munduruku:TuDeT nmf:Naga:Suansu
pcm:Naija:NSC nyq:Nayini:AHA nap:Neapolitan:RB yrk:Nenets:Tundra yrl:Nheengatu:CompLin sme:North_Sami:Giella
gya:Northwest_Gbaya:Autogramm no:Norwegian:Bokmaal,Nynorsk oc:Occitan:CorAG,TTB or:Odia:ODTB
cu:Old_Church_Slavonic:PROIEL orv:Old_East_Slavic:Birchbark,RNC,Ruthenian,TOROT ang:Old_English:Cairo
fro:Old_French:PROFITEROLE sga:Old_Irish:DipSGG,DipWBG otk:Old_Turkish:Clausal ota:Ottoman_Turkish:BOUN,DUDU
ps:Pashto:Sikaram pad:Paumari:TueCL fa:Persian:PerDT,Seraji pay:Pesh:ChibErgIS xpg:Phrygian:KUL pl:Polish:LFG,PDB,PUD
qpm:Pomak:Philotis pt:Portuguese:Bosque,CINTIL,DANTEStocks,GSD,PUD,PetroGold,Porttinari
ro:Romanian:ArT,Nonstandard,RRT,SiMoNERo,TueCL ru:Russian:GSD,PUD,Poetry,SynTagRus,Taiga sa:Sanskrit:UFAL,Vedic
gd:Scottish_Gaelic:ARCOSG sr:Serbian:SET sd:Sindhi:Isra si:Sinhala:STB sms:Skolt_Sami:Giellagas sk:Slovak:SNK
sl:Slovenian:SSJ,SST soj:Soi:AHA ajp:South_Levantine_Arabic:MADAR es:Spanish:AnCora,COSER,GSD,PUD
ssp:Spanish_Sign_Language:LSE sv:Swedish:LinES,PUD,Talbanken swl:Swedish_Sign_Language:SSLC tl:Tagalog:TRG,Ugnayan
ta:Tamil:MWTT,TTB tt:Tatar:NMCTT eme:Teko:TuDeT te:Telugu:MTG qte:Telugu_English:TECT th:Thai:PUD tn:Tswana:Popapolelo
tpn:Tupinamba:TuDeT tr:Turkish:Atis,BOUN,FrameNet,GB,IMST,Kenet,PUD,Penn,Tourism,TueCL qti:Turkish_English:BUTR
qtd:Turkish_German:SAGT uk:Ukrainian:IU,ParlaMint xum:Umbrian:IKUVINA hsb:Upper_Sorbian:UFAL ur:Urdu:UDTB ug:Uyghur:UDT
uz:Uzbek:TueCL,UT vep:Veps:VWT vi:Vietnamese:TueCL,VTB wbp:Warlpiri:UFAL cy:Welsh:CCG hyw:Western_Armenian:ArmTDP
nhi:Western_Sierra_Puebla_Nahuatl:ITML wo:Wolof:WTB xav:Xavante:XDT sjo:Xibe:XDT sah:Yakut:YKTDT yo:Yoruba:YTB
ess:Yupik:SLI say:Zaar:Autogramm
"""

REPOSITORIES = {
    f"{code}_{treebank.lower()}": f"UD_{language}-{treebank}"
    for code, language, treebanks in (entry.split(":") for entry in _LANGUAGES.strip().split())
    for treebank in treebanks.split(",")
}

TRAINING_PARTS = {
    "cs_pdtc": ("ca", "ct", "ft", "la", "lt", "ma", "mt", "st", "va", "wt0", "wt1", "wt2"),
    "de_hdt": ("a-1", "a-2", "b-1", "b-2"),
    "ru_syntagrus": ("a", "b", "c"),
    "ru_taiga": ("a", "b", "c", "d", "e"),
}
"""Training files that are too large for GitHub to hold whole."""
