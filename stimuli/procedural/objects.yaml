# The built-in objects, in the study's four categories. y is up and the front faces +z.
#
# A part has one shape:
#   ball: radius or [x, y, z] radii         box: [x, y, z] half-sizes, rounder as `sharp` falls to 2
#   lathe: [radius, y] outline, smoothed    solid: the same with corners kept, and optional `sides`
#   ring: [radius, thickness]               tube: [x, y, z, radius] knots
# which is then moved by `scale`, `turn` (degrees about x, y, z) and `at`, and copied by
# `row: [count, dx, dy, dz]`, `mirror` (axes) and `around` (copies about y), in that order.
# `paint` is a CSS colour, or "ground pattern ink size" with the pattern spots, bands, slices,
# gores, fade or veins.

# Characters
snowman:
  - {ball: [1.25, 1, 1.25], paint: snow}
  - {ball: [.92, .78, .92], at: [0, 1.25, 0], paint: snow}
  - {ball: .62, at: [0, 2.3, 0], paint: snow}
  - {ring: [.52, .17], at: [0, 1.9, 0], paint: crimson gores white 7}
  - {solid: [[0, 0], [.78, 0], [.78, .07], [.45, .07], [.5, .55], [0, .55]], at: [0, 2.7, 0], turn: [0, 0, 8], paint: "#23232b"}
  - {tube: [[0, 2.3, .55, .12], [0, 2.25, 1.2, .02]], paint: darkorange}
  - {ball: .07, at: [.22, 2.47, .53], mirror: x, paint: black}
  - {ball: .09, at: [0, 1.02, .88], row: [3, 0, .26, -.02], paint: black}
  - {tube: [[.8, 1.4, 0, .07], [1.4, 1.6, .1, .06], [1.9, 2.1, .1, .03]], mirror: x, paint: saddlebrown}
  - {tube: [[1.5, 1.68, .1, .04], [2, 1.65, .2, .025]], mirror: x, paint: saddlebrown}
robot:
  - {box: [1, .85, .7], paint: steelblue}
  - {box: [.72, .5, .58], at: [0, 1.45, 0], paint: lightsteelblue}
  - {ball: [.18, .18, .08], at: [.3, 1.55, .57], mirror: x, paint: gold}
  - {box: [.04, .08, .04], at: [-.24, 1.2, .56], row: [5, .12, 0, 0], paint: "#20242c"}
  - {ball: [.14, .24, .24], at: [.74, 1.45, 0], mirror: x, paint: orangered}
  - {box: [.62, .42, .06], at: [0, .1, .68], paint: "#20242c"}
  - {ball: .12, at: [-.34, .15, .73], row: [3, .34, 0, 0], paint: limegreen}
  - {tube: [[1, .5, 0, .27], [1.55, .1, 0, .22], [1.7, -.45, .45, .2]], mirror: x, paint: silver bands dimgray .1}
  - {ball: .32, at: [1.72, -.6, .58], mirror: x, paint: orangered}
  - {tube: [[.5, -.8, 0, .3], [.55, -1.4, 0, .3]], mirror: x, paint: silver bands dimgray .1}
  - {box: [.42, .2, .62], at: [.56, -1.62, .15], mirror: x, paint: orangered}
  - {tube: [[.4, -.4, -.85, .3], [.4, .45, -.85, .3]], mirror: x, paint: goldenrod}
astronaut:
  - {box: [.85, .85, .62], sharp: 3, paint: whitesmoke}
  - {ball: .78, at: [0, 1.3, 0], paint: whitesmoke}
  - {ball: [.62, .5, .55], at: [0, 1.32, .33], paint: "#3a2a10 fade goldenrod .7"}
  - {ring: [.58, .12], at: [0, .74, 0], paint: darkorange}
  - {box: [.75, .85, .42], at: [0, .25, -.85], paint: lightgray}
  - {box: [.38, .25, .1], at: [0, .1, .62], paint: royalblue}
  - {ball: .07, at: [-.2, .1, .72], row: [3, .2, 0, 0], paint: red}
  - {tube: [[.75, .45, 0, .33], [1.35, .4, .1, .29], [1.6, 1, .25, .25]], paint: whitesmoke}
  - {tube: [[-.75, .45, 0, .33], [-1.25, 0, 0, .29], [-1.3, -.45, .35, .25]], paint: whitesmoke}
  - {ball: .3, at: [1.63, 1.25, .28], paint: darkorange}
  - {ball: .3, at: [-1.3, -.62, .5], paint: darkorange}
  - {tube: [[.42, -.7, 0, .4], [.55, -1.15, .15, .36], [.6, -1.5, 0, .33]], mirror: x, paint: whitesmoke}
  - {box: [.38, .22, .55], sharp: 4, at: [.6, -1.7, .15], mirror: x, paint: darkslategray}
gnome:
  - {lathe: [[0, -.9], [1.1, -.8], [1.25, -.1], [.9, .7], [0, 1]], paint: royalblue}
  - {ring: [1.18, .11], at: [0, -.35, 0], paint: "#3a2414"}
  - {ball: .72, at: [0, 1.15, .05], paint: "#f0b890"}
  - {lathe: [[0, 0], [.85, .02], [.62, .35], [.28, .9], [0, 1.35]], turn: [-14, 0, 0], at: [0, 1.42, -.02], paint: red}
  - {lathe: [[0, -.75], [.45, -.25], [.7, .3], [0, .6]], scale: [1, 1, .6], turn: [-28, 0, 0], at: [0, .5, .8], paint: white gores gainsboro 14}
  - {ball: .2, at: [0, 1.12, .8], paint: salmon}
  - {ball: .07, at: [.27, 1.36, .68], mirror: x, paint: black}
  - {tube: [[.85, .5, 0, .3], [1.45, .1, .1, .26], [1.4, -.2, .55, .22]], mirror: x, paint: royalblue}
  - {ball: .25, at: [1.33, -.3, .75], mirror: x, paint: "#f0b890"}
  - {ball: [.45, .3, .75], at: [.55, -1, .4], mirror: x, paint: saddlebrown}
dolls:
  - {lathe: &doll [[0, -1], [.6, -.98], [.88, -.3], [.72, .35], [.55, .7], [.52, 1.1], [.3, 1.4], [0, 1.48]], paint: crimson spots gold .09}
  - {ball: [.36, .36, .25], at: [0, .95, .35], paint: peachpuff}
  - {ball: .05, at: [.13, 1.02, .57], mirror: x, paint: navy}
  - {ball: [.09, .04, .04], at: [0, .82, .57], paint: red}
  - {ball: [.55, .55, .3], at: [0, -.22, .63], paint: ivory spots forestgreen .08}
  - {lathe: *doll, scale: .72, at: [1.5, -.28, .55], mirror: x, paint: teal spots white .07}
  - {ball: [.26, .26, .18], at: [1.5, .4, .8], mirror: x, paint: peachpuff}
  - {ball: .04, at: [1.41, .45, .96], row: [2, .18, 0, 0], mirror: x, paint: navy}

# Animals
elephant:
  - {ball: [1.05, 1.05, 1.45], paint: &hide "#7f8fb0"}
  - {ball: [.72, .78, .72], at: [0, .55, 1.45], paint: *hide}
  - {tube: [[0, .45, 1.9, .38], [0, -.1, 2.3, .26], [0, -.7, 2.35, .18], [0, -.85, 2.75, .13]], paint: *hide}
  - {ball: [.7, .8, .1], turn: [0, 30, -12], at: [1.05, .6, 1.15], mirror: x, paint: "#b99aae"}
  - {tube: [[.35, .1, 1.85, .1], [.5, -.2, 2.2, .08], [.52, -.1, 2.6, .02]], mirror: x, paint: ivory}
  - {ball: .08, at: [.42, .8, 1.98], mirror: x, paint: black}
  - {lathe: [[0, 0], [.44, .02], [.37, .35], [.42, 1.2], [0, 1.3]], at: [.55, -1.6, .72], mirror: xz, paint: *hide}
  - {ball: [1.07, .85, .85], at: [0, .27, -.05], paint: darkred slices gold .16}
  - {tube: [[0, .3, -1.4, .08], [0, -.1, -1.65, .05], [0, -.7, -1.62, .08]], paint: *hide}
turtle:
  - {lathe: [[0, -.3], [1.4, -.1], [1.3, .5], [.8, 1.05], [0, 1.25]], scale: [1, 1, 1.15], paint: "#4a3a18 spots olivedrab .25"}
  - {ring: [1.38, .14], scale: [1, 1, 1.15], at: [0, -.08, 0], paint: "darkkhaki gores #5a4820 12"}
  - {tube: [[0, -.05, 1.3, .32], [0, .2, 1.85, .27], [0, .6, 2.05, .3]], paint: yellowgreen}
  - {ball: [.42, .38, .52], at: [0, .72, 2.2], paint: yellowgreen}
  - {ball: .09, at: [.3, .87, 2.45], mirror: x, paint: black}
  - {tube: [[.85, -.2, .8, .33], [1.2, -.45, 1.05, .3], [1.25, -.8, 1.1, .34]], mirror: xz, paint: yellowgreen}
  - {tube: [[0, -.2, -1.5, .18], [0, -.35, -2, .03]], paint: yellowgreen}
fish:
  - {ball: [.75, 1.1, 1.6], paint: darkorange slices white .5}
  - {ball: [.08, .9, .4], turn: [-30, 0, 0], at: [0, .4, -1.9], mirror: y, paint: orangered bands black .2}
  - {ball: [.07, .6, .95], turn: [-15, 0, 0], at: [0, .9, -.25], paint: orangered slices black .14}
  - {ball: [.07, .45, .55], at: [0, -.95, -.45], paint: orangered}
  - {ball: [.6, .3, .06], turn: [0, 35, -25], at: [1.05, -.3, .25], mirror: x, paint: gold}
  - {ball: .24, at: [.4, .3, 1.05], mirror: x, paint: white}
  - {ball: .13, at: [.52, .32, 1.16], mirror: x, paint: black}
  - {ring: [.16, .08], turn: [90, 0, 0], at: [0, -.15, 1.57], paint: crimson}
owl:
  - {ball: [1.1, 1.25, 1], paint: saddlebrown spots tan .07}
  - {ball: [.8, .9, .55], at: [0, -.2, .55], paint: wheat spots sienna .06}
  - {ball: [1, .78, .85], at: [0, 1.25, .1], paint: saddlebrown}
  - {ball: [.42, .42, .2], turn: [0, 20, 0], at: [.4, 1.3, .75], mirror: x, paint: cornsilk}
  - {ball: [.25, .25, .14], turn: [0, 20, 0], at: [.4, 1.3, .88], mirror: x, paint: orange}
  - {ball: .13, at: [.41, 1.3, .93], mirror: x, paint: black}
  - {tube: [[0, 1.15, .9, .13], [0, .9, 1.08, .02]], paint: goldenrod}
  - {tube: [[.55, 1.7, .1, .25], [.9, 2.15, .1, .02]], mirror: x, paint: "#4a2a12"}
  - {ball: [.3, 1, .7], turn: [15, 0, 22], at: [1.15, -.05, -.1], mirror: x, paint: "#4a2a12 bands peru .14"}
  - {tube: [[-1.9, -1.45, .2, .16], [0, -1.35, .2, .2], [1.9, -1.2, .1, .12]], paint: "#5b4632"}
  - {ball: [.08, .16, .22], at: [.25, -1.22, .35], row: [3, .15, 0, 0], mirror: x, paint: orange}
snail:
  - {tube: [[0, -1.1, -2, .06], [0, -.95, -.7, .4], [0, -.9, .8, .48], [0, -.5, 1.5, .42], [0, .2, 1.75, .4]], scale: [1.4, 1, 1], paint: khaki spots darkkhaki .06}
  - {tube: [[0, -.4, .45, .6], [0, .5, .5, .6], [0, .95, -.3, .56], [.08, .45, -1.05, .52], [.18, -.2, -.7, .46], [.32, -.05, -.1, .4], [.48, .4, -.2, .32], [.62, .3, -.5, .24], [.74, .15, -.35, .15]], mirror: x, paint: "#8a3b1c veins #f0c080 .2"}
  - {tube: [[.22, .45, 1.8, .09], [.4, 1.15, 2, .05]], mirror: x, paint: khaki}
  - {ball: .15, at: [.41, 1.22, 2.03], mirror: x, paint: white}
  - {ball: .08, at: [.44, 1.23, 2.13], mirror: x, paint: black}
duck:
  - {ball: [1.2, .85, 1.45], paint: gold}
  - {ball: .75, at: [0, 1.2, .7], paint: gold}
  - {tube: [[0, .1, -.9, .6], [0, .45, -1.45, .33], [0, .85, -1.7, .06]], paint: gold}
  - {ball: [.42, .12, .45], at: [0, .98, 1.45], row: [2, 0, .14, .05], paint: orangered}
  - {ball: [.25, .45, .85], turn: [15, 0, 0], at: [1.05, .15, -.1], mirror: x, paint: "#f2b705"}
  - {ball: .11, at: [.38, 1.48, 1.23], mirror: x, paint: black}

# Statues
head:
  - {box: [.85, 1.35, .8], sharp: 4, at: [0, .6, 0], paint: &basalt "#6b5d52 veins #a89884 .25"}
  - {box: [.82, .16, .3], sharp: 4, at: [0, 1.3, .7], paint: "#6b5d52"}
  - {ball: [.24, .12, .08], at: [.42, 1, .76], mirror: x, paint: "#2c2520"}
  - {tube: [[0, 1.15, .8, .14], [0, .4, 1, .27]], paint: "#7d6e60"}
  - {ball: [.45, .09, .2], at: [0, -.15, .8], row: [2, 0, .14, 0], paint: "#7d6e60"}
  - {box: [.12, .65, .18], sharp: 3, at: [.9, .75, -.1], mirror: x, paint: "#6b5d52"}
  - {box: [1.5, .55, 1.05], sharp: 4, at: [0, -1.1, -.1], paint: *basalt}
  - {solid: [[0, 0], [.8, 0], [.85, .45], [0, .5]], at: [0, 1.85, 0], paint: "#94442e"}
sphinx:
  - {box: [1.15, .2, 2.1], sharp: 24, at: [0, -.8, .1], paint: "#a8804a"}
  - {tube: [[0, -.05, -1.1, .68], [0, -.1, -.2, .58], [0, .1, .55, .7]], paint: &sand "#dcb878"}
  - {tube: [[.52, -.25, .6, .32], [.55, -.42, 1.2, .22], [.55, -.42, 1.85, .24]], mirror: x, paint: *sand}
  - {ball: [.32, .45, .65], at: [.68, -.25, -1], mirror: x, paint: *sand}
  - {lathe: [[0, -.6], [.85, -.5], [.75, .1], [.5, .55], [0, .68]], scale: [1, 1, .65], at: [0, 1.1, .6], paint: goldenrod bands midnightblue .11}
  - {ball: [.4, .5, .4], at: [0, 1.1, .98], paint: *sand}
  - {ball: [.1, .045, .05], at: [.17, 1.22, 1.32], mirror: x, paint: black}
  - {tube: [[0, 1.2, 1.34, .04], [0, 1.03, 1.4, .07]], paint: *sand}
  - {tube: [[0, .68, 1.2, .08], [0, .4, 1.3, .11]], paint: midnightblue}
monk:
  - {lathe: [[0, -.6], [1.3, -.58], [1.6, -.3], [1.75, -.1], [0, -.1]], paint: "#1f6a50"}
  - {ball: [.32, .3, .15], turn: [30, 0, 0], at: [0, -.2, 1.62], around: 16, paint: &jade "#4fae88"}
  - {tube: [[.2, .2, 0, .45], [1.15, .2, .45, .36], [.6, .15, .95, .26], [-.2, .2, 1.05, .2]], mirror: x, paint: *jade}
  - {ball: [.85, 1.05, .7], at: [0, .95, -.1], paint: "#4fae88 veins #c8ecd8 .2"}
  - {tube: [[.62, 1.55, -.1, .3], [1.05, .9, .1, .24], [.6, .6, .65, .18], [.08, .62, .8, .16]], mirror: x, paint: *jade}
  - {ball: [.45, .52, .46], at: [0, 2.3, 0], paint: *jade}
  - {ball: [.11, .025, .04], at: [.17, 2.36, .42], mirror: x, paint: "#123c2c"}
  - {ball: [.07, .12, .1], at: [0, 2.25, .44], paint: *jade}
  - {ring: [.72, .07], turn: [90, 0, 0], at: [0, 2.3, -.35], paint: gold}
knight:
  - {lathe: [[0, 0], [1.3, .02], [1.3, .25], [1, .4], [1.08, .6], [.75, .75], [0, .8]], paint: "#2a1c18 veins #7a5238 .25"}
  - {tube: [[0, .9, 0, .8], [0, 1.7, -.2, .68], [0, 2.45, -.1, .55], [0, 2.6, .35, .45], [0, 2.15, 1.1, .28]], scale: [.8, 1, 1], paint: "#2a1c18 veins #7a5238 .25"}
  - {tube: [[0, 1, -.75, .3], [0, 1.9, -.8, .32], [0, 2.75, -.5, .3], [0, 3, .1, .18]], scale: [.45, 1, 1], paint: "goldenrod bands #6a4a10 .09"}
  - {tube: [[.25, 2.85, .1, .14], [.33, 3.3, .1, .02]], mirror: x, paint: "#2a1c18"}
  - {ball: .08, at: [.33, 2.68, .52], mirror: x, paint: gold}
  - {ring: [.88, .08], at: [0, .74, 0], paint: goldenrod}
fountain:
  - {solid: [[0, 0], [2.3, 0], [2.3, .15], [2.15, .15], [2.15, .7], [2.3, .7], [2.3, .85], [0, .85]], sides: 8, paint: "#d9cdb8"}
  - {lathe: [[0, .8], [.7, .85], [.32, 1.2], [.42, 1.55], [1.3, 1.9], [1.4, 2.1], [0, 2.1]], paint: &marble "#ece6da veins #8c8478 .2"}
  - {lathe: [[0, 2], [.3, 2.1], [.18, 2.45], [.7, 2.8], [.72, 2.9], [.15, 2.95], [0, 3.1]], paint: *marble}
  - {ball: .24, at: [0, 3.25, 0], paint: goldenrod}
  - {tube: [[1.35, 2.08, 0, .05], [1.7, 1.75, 0, .06], [1.85, .85, 0, .08]], around: 10, paint: lightskyblue}
  - {ball: [.32, .2, .2], turn: [0, 0, 20], at: [1.5, 1.05, 1.45], paint: crimson}
  - {ball: .15, at: [1.75, 1.3, 1.45], paint: crimson}
  - {tube: [[1.85, 1.3, 1.45, .06], [2.05, 1.27, 1.45, .01]], paint: gold}
  - {ball: [.25, .2, .1], at: [0, .43, 1.99], around: 8, paint: teal}

# Objects
teapot:
  - {lathe: [[0, -.9], [.85, -.88], [1.3, -.15], [1.1, .55], [.65, .85], [0, .88]], paint: white spots mediumblue .13}
  - {lathe: [[0, .8], [.68, .86], [.4, 1.05], [.1, 1.15], [.2, 1.32], [0, 1.45]], paint: mediumblue}
  - {tube: [[1.1, -.3, 0, .34], [1.65, 0, 0, .22], [1.85, .55, 0, .15], [2.15, .8, 0, .11]], paint: white}
  - {tube: [[-1.05, .5, 0, .12], [-1.75, .62, 0, .12], [-1.95, .05, 0, .11], [-1.15, -.5, 0, .1]], paint: mediumblue}
  - {ring: [.66, .05], at: [0, .86, 0], paint: gold}
car:
  - {box: [1, .45, 1.9], sharp: 5, paint: firebrick}
  - {box: [.85, .62, 1.05], sharp: 4, at: [0, .6, -.2], paint: "#a8d4e8"}
  - {box: [.8, .1, .95], sharp: 4, at: [0, 1.15, -.2], paint: ivory}
  - {tube: [[.88, .4, -.2, .06], [.8, 1.1, -.2, .06]], mirror: x, paint: firebrick}
  - {ring: [.3, .19], turn: [0, 0, 90], at: [.92, -.42, 1.15], mirror: xz, paint: "#1c1c1c"}
  - {ball: [.12, .25, .25], at: [1, -.42, 1.15], mirror: xz, paint: silver}
  - {ball: [.2, .2, .14], at: [.6, .1, 1.8], mirror: x, paint: lightyellow}
  - {ball: [.18, .1, .1], at: [.6, .12, -1.82], mirror: x, paint: orange}
  - {tube: [[-.85, -.28, 1.82, .09], [0, -.28, 1.97, .1], [.85, -.28, 1.82, .09]], mirror: z, paint: silver}
cottage:
  - {solid: [[0, 0], [2, 0], [2, 1.6], [0, 1.6]], sides: 4, scale: [1.15, 1, 1], paint: "#f0e0c0"}
  - {solid: [[0, 0], [2.4, 0], [.5, 1.2], [0, 1.2]], sides: 4, scale: [1.15, 1, 1], at: [0, 1.6, 0], paint: "#a8402c"}
  - {box: [.22, .55, .22], sharp: 24, at: [1, 2.3, .2], paint: "#7a3424 bands tan .09"}
  - {box: [.3, .58, .06], at: [0, .56, 1.42], paint: darkgreen}
  - {box: [.34, .34, .05], sharp: 24, at: [.98, .92, 1.42], mirror: xz, paint: saddlebrown}
  - {box: [.12, .27, .05], sharp: 24, at: [.84, .92, 1.44], row: [2, .28, 0, 0], mirror: xz, paint: lightblue}
  - {box: [.05, .32, .5], sharp: 24, at: [1.63, .92, 0], mirror: x, paint: steelblue}
  - {ball: [.5, .42, .4], at: [1.35, .25, 1.6], mirror: x, paint: forestgreen spots hotpink .05}
toadstools:
  - {lathe: &stalk [[0, 0], [.55, .02], [.48, .5], [.36, 1.2], [.4, 1.7], [0, 1.7]], paint: cornsilk}
  - {lathe: &cap [[0, .05], [1.45, 0], [1.25, .5], [.7, .9], [0, 1]], at: [0, 1.55, 0], paint: red spots white .13}
  - {lathe: *stalk, scale: .55, turn: [0, 0, -15], at: [1.3, 0, .6], paint: cornsilk}
  - {lathe: *cap, scale: .55, turn: [0, 0, -15], at: [1.52, .82, .6], paint: orangered spots white .08}
  - {lathe: *stalk, scale: .4, at: [-1.1, 0, -.8], paint: cornsilk}
  - {lathe: *cap, scale: .42, at: [-1.1, .62, -.8], paint: darkorange spots white .06}
  - {ball: [2, .25, 1.7], paint: darkolivegreen veins yellowgreen .15}
engine:
  - {solid: [[0, -1], [.72, -1], [.72, 1.1], [.5, 1.25], [0, 1.3]], turn: [90, 0, 0], at: [0, .6, .5], paint: darkgreen}
  - {ring: [.72, .05], turn: [90, 0, 0], at: [0, .6, .1], row: [3, 0, 0, .7], paint: gold}
  - {box: [.9, 1, .65], sharp: 20, at: [0, .85, -1.05], paint: darkred}
  - {box: [.93, .3, .36], at: [0, 1.25, -1.05], paint: lightyellow}
  - {box: [1.05, .1, .85], at: [0, 1.9, -1.05], paint: "#202020"}
  - {box: [.92, .16, 1.9], sharp: 20, at: [0, -.15, .05], paint: "#202020"}
  - {solid: [[0, 0], [.2, 0], [.22, .45], [.42, .8], [.35, .95], [0, .95]], at: [0, 1.2, 1.2], paint: "#202020"}
  - {ball: [.28, .4, .28], at: [0, 1.3, .3], paint: gold}
  - {ring: [.42, .1], turn: [0, 0, 90], at: [.98, -.35, -1.1], row: [3, 0, 0, 1.12], mirror: x, paint: red}
  - {ball: [.08, .38, .38], at: [.98, -.35, -1.1], row: [3, 0, 0, 1.12], mirror: x, paint: goldenrod}
  - {ball: .2, at: [0, .6, 1.8], paint: lightyellow}

# For practice
balloon:
  - {lathe: [[0, 0], [.4, .02], [1.15, .8], [1.65, 1.7], [1.2, 2.65], [0, 3]], paint: darkviolet gores gold 6}
  - {box: [.4, .26, .4], at: [0, -.6, 0], paint: peru bands saddlebrown .06}
  - {tube: [[.33, -.4, .33, .02], [.3, .1, .3, .02]], around: 4, paint: "#202020"}
  - {ball: [.1, .15, .1], at: [.47, -.62, .1], paint: wheat}
  - {ball: [.5, .5, .14], at: [0, 1.7, 1.56], paint: white bands crimson .2}
