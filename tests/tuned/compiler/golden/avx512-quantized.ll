define i32 @quantized(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2) nounwind {
%v1 = alloca [32 x float], align 64
%v2 = alloca [1 x i64], align 64
%v12 = alloca [1 x i64], align 64
%v45 = alloca [1 x i64], align 64
%v48 = alloca [1 x i64], align 64
%v66 = alloca [1 x i64], align 64
%v74 = alloca [16 x i32], align 64
%v75 = alloca [16 x i32], align 64
%v89 = alloca [1 x i64], align 64
%v100 = alloca [1 x i64], align 64
%v132 = alloca [1 x i64], align 64
store i64 0, ptr %v2, align 1
br label %v3
v3:
%v4 = load i64, ptr %v2, align 1
%v5 = add i64 %v4, -1
%v6 = urem i64 %v4, 1
%v7 = mul i64 %v6, 8
%v8 = add i64 %v7, %v4
%v9 = mul i64 %v8, 9
%v10 = mul i64 %v9, 6
%v11 = getelementptr float, ptr %scratch, i64 %v10
store i64 0, ptr %v12, align 1
br label %v13
v13:
%v14 = load i64, ptr %v12, align 1
%v15 = add i64 %v14, -1
%v16 = mul i64 %v14, 6
%v17 = getelementptr float, ptr %v11, i64 %v16
%v18 = icmp sge i64 %v5, 0
%v19 = icmp slt i64 %v5, 6
%v20 = and i1 %v18, %v19
%v21 = icmp sge i64 %v15, 0
%v22 = and i1 %v20, %v21
%v23 = icmp slt i64 %v15, 7
%v24 = and i1 %v22, %v23
%v25 = mul i64 %v5, 7
%v26 = add i64 %v25, %v15
br i1 %v24, label %v27, label %v28
v27:
%v29 = mul i64 %v26, 21
%v30 = getelementptr i8, ptr %tensor0, i64 %v29
%v31 = load <21 x i8>, ptr %v30, align 1
store <21 x i8> %v31, ptr %v17, align 1
br label %v28
v28:
%v32 = icmp eq i1 %v24, 0
br i1 %v32, label %v33, label %v34
v33:
%v35 = insertelement <21 x float> poison, float 0x401c000000000000, i32 0
%v36 = shufflevector <21 x float> %v35, <21 x float> %v35, <21 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v37 = fptosi <21 x float> %v36 to <21 x i32>
%v38 = trunc <21 x i32> %v37 to <21 x i8>
store <21 x i8> %v38, ptr %v17, align 1
br label %v34
v34:
%v39 = add i64 %v14, 1
store i64 %v39, ptr %v12, align 1
%v40 = icmp slt i64 %v39, 9
br i1 %v40, label %v13, label %v41, !llvm.loop !0
v41:
%v42 = add i64 %v4, 1
store i64 %v42, ptr %v2, align 1
%v43 = icmp slt i64 %v42, 8
br i1 %v43, label %v3, label %v44, !llvm.loop !1
v44:
store i64 0, ptr %v45, align 1
br label %v46
v46:
%v47 = load i64, ptr %v45, align 1
store i64 0, ptr %v48, align 1
br label %v49
v49:
%v50 = load i64, ptr %v48, align 1
%v51 = urem i64 %v47, 1
%v52 = mul i64 %v51, 8
%v53 = add i64 %v52, %v47
%v54 = mul i64 %v53, 9
%v55 = mul i64 %v54, 6
%v56 = mul i64 %v50, 6
%v57 = add i64 %v55, %v56
%v58 = getelementptr float, ptr %scratch, i64 %v57
%v59 = getelementptr i8, ptr %v58, i64 21
store <3 x i8> <i8 0, i8 0, i8 0>, ptr %v59, align 1
%v60 = add i64 %v50, 1
store i64 %v60, ptr %v48, align 1
%v61 = icmp slt i64 %v60, 9
br i1 %v61, label %v49, label %v62, !llvm.loop !2
v62:
%v63 = add i64 %v47, 1
store i64 %v63, ptr %v45, align 1
%v64 = icmp slt i64 %v63, 8
br i1 %v64, label %v46, label %v65, !llvm.loop !3
v65:
store i64 0, ptr %v66, align 1
br label %v67
v67:
%v68 = load i64, ptr %v66, align 1
%v69 = mul i64 %v68, 2
%v70 = mul i64 %v68, 165
%v71 = add i64 %v70, 3456
%v72 = getelementptr i8, ptr %tensor1, i64 %v71
%v73 = getelementptr i32, ptr %v1, i64 16
store <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>, ptr %v74, align 1
store <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>, ptr %v75, align 1
%v76 = udiv i64 %v69, 7
%v77 = mul i64 %v76, 54
%v78 = urem i64 %v69, 7
%v79 = mul i64 %v78, 6
%v80 = add i64 %v77, %v79
%v81 = getelementptr float, ptr %scratch, i64 %v80
%v82 = add i64 %v69, 1
%v83 = udiv i64 %v82, 7
%v84 = mul i64 %v83, 54
%v85 = urem i64 %v82, 7
%v86 = mul i64 %v85, 6
%v87 = add i64 %v84, %v86
%v88 = getelementptr float, ptr %scratch, i64 %v87
store i64 0, ptr %v89, align 1
br label %v90
v90:
%v91 = load i64, ptr %v89, align 1
%v92 = urem i64 %v91, 1
%v93 = mul i64 %v92, 8
%v94 = add i64 %v93, %v91
%v95 = mul i64 %v94, 9
%v96 = mul i64 %v95, 6
%v97 = urem i64 %v91, 1
%v98 = mul i64 %v97, 6
%v99 = add i64 %v96, %v98
store i64 0, ptr %v100, align 1
br label %v101
v101:
%v102 = load i64, ptr %v100, align 1
%v103 = mul i64 %v91, 18
%v104 = add i64 %v103, %v102
%v105 = mul i64 %v104, 4
%v106 = getelementptr i8, ptr %v72, i64 %v105
call void @llvm.prefetch.p0(ptr %v106, i32 0, i32 2, i32 1)
%v107 = add i64 %v99, %v102
%v108 = mul i64 %v104, 16
%v109 = mul i64 %v108, 4
%v110 = getelementptr i8, ptr %tensor1, i64 %v109
%v111 = load <16 x i32>, ptr %v110, align 1
%v112 = getelementptr float, ptr %v81, i64 %v107
%v113 = load i32, ptr %v112, align 1
%v114 = insertelement <16 x i32> poison, i32 %v113, i32 0
%v115 = shufflevector <16 x i32> %v114, <16 x i32> %v114, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v116 = load <16 x i32>, ptr %v74, align 1
%v117 = call <16 x i32> @llvm.x86.avx512.vpdpbusd.512(<16 x i32> %v116, <16 x i32> %v115, <16 x i32> %v111)
store <16 x i32> %v117, ptr %v74, align 1
%v118 = getelementptr float, ptr %v88, i64 %v107
%v119 = load i32, ptr %v118, align 1
%v120 = insertelement <16 x i32> poison, i32 %v119, i32 0
%v121 = shufflevector <16 x i32> %v120, <16 x i32> %v120, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v122 = load <16 x i32>, ptr %v75, align 1
%v123 = call <16 x i32> @llvm.x86.avx512.vpdpbusd.512(<16 x i32> %v122, <16 x i32> %v121, <16 x i32> %v111)
store <16 x i32> %v123, ptr %v75, align 1
%v124 = add i64 %v102, 1
store i64 %v124, ptr %v100, align 1
%v125 = icmp slt i64 %v124, 18
br i1 %v125, label %v101, label %v126, !llvm.loop !4
v126:
%v127 = add i64 %v91, 1
store i64 %v127, ptr %v89, align 1
%v128 = icmp slt i64 %v127, 3
br i1 %v128, label %v90, label %v129, !llvm.loop !5
v129:
%v130 = load <16 x i32>, ptr %v74, align 1
store <16 x i32> %v130, ptr %v1, align 1
%v131 = load <16 x i32>, ptr %v75, align 1
store <16 x i32> %v131, ptr %v73, align 1
store i64 0, ptr %v132, align 1
br label %v133
v133:
%v134 = load i64, ptr %v132, align 1
%v135 = add i64 %v69, %v134
%v136 = mul i64 %v134, 16
%v137 = getelementptr float, ptr %v1, i64 %v136
%v138 = load <10 x i32>, ptr %v137, align 1
%v139 = sitofp <10 x i32> %v138 to <10 x float>
%v140 = mul i64 %v135, 10
%v141 = getelementptr float, ptr %tensor2, i64 %v140
store <10 x float> %v139, ptr %v141, align 1
%v142 = add i64 %v134, 1
store i64 %v142, ptr %v132, align 1
%v143 = icmp slt i64 %v142, 2
br i1 %v143, label %v133, label %v144, !llvm.loop !6
v144:
%v145 = add i64 %v68, 1
store i64 %v145, ptr %v66, align 1
%v146 = icmp slt i64 %v145, 21
br i1 %v146, label %v67, label %v147, !llvm.loop !7
v147:
ret i32 0
}
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare <16 x i32> @llvm.x86.avx512.vpdpbusd.512(<16 x i32>, <16 x i32>, <16 x i32>)
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!4 = distinct !{!4, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!5 = distinct !{!5, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!6 = distinct !{!6, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!7 = distinct !{!7, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
